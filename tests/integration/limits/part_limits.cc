// The limits that a caller cannot meet exactly, or not quickly, because timing and buffers come
// between. Each row asks the part that keeps the limit, with the defaults that the programs use.

#include <latch>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "cli/render/graph_scene.h"
#include "cli/render/grid_scene.h"
#include "gtest/gtest.h"
#include "server/base/worker_pool.h"
#include "server/catalog/catalog.h"
#include "server/catalog/event_log.h"
#include "server/transport/http/merge.h"
#include "tests/integration/limits/limit.h"

namespace waypost::test {
namespace {

namespace render = cli::render;

// For a part that gives no status when it leaves something out.
Limit Dropping(const char* what, double value, bool (*keeps_all)(int count)) {
  return {.what = what,
          .value = value,
          .attempt =
              [keeps_all](Bench&, double n) {
                return keeps_all(n) ? absl::OkStatus() : absl::DataLossError("dropped");
              },
          .code = absl::StatusCode::kDataLoss,
          .says = "dropped"};
}

// Queues `count` requests while every worker is busy: all from one caller, or each from its own.
bool QueuesAll(int count, bool one_caller) {
  const int workers = one_caller ? 1 : 2;  // A caller gets only half of them.
  std::latch busy(workers);
  std::latch done(1);
  WorkerPool pool(1, {.wait_seconds = 3600});
  for (std::size_t caller = 0; std::cmp_less(caller, workers); ++caller) {
    pool.Submit({caller}, [&] {
      busy.count_down();
      done.wait();
    });
  }
  busy.wait();
  int queued = 0;
  for (int i = 0; i < count; ++i)
    queued += pool.Submit({one_caller ? 0UL : i}, [] {}, /*may_shed=*/true);
  done.count_down();
  return queued == count;
}

bool RemembersFirstRequestId(int count) {
  IdempotencyCache receipts(CatalogOptions().kept_request_ids);
  const auto key = [](int id) { return IdempotencyCache::ComputeKey(kSubject, absl::StrCat(id)); };
  for (int id = 0; id < count; ++id) receipts.Record({.receipt = Receipt{.key = key(id)}});
  return receipts.Find(key(0)).has_value();
}

// Reads the first of `events`, which hold `bytes` in all, when only the latest version is kept.
absl::Status WatchFromBehind(int events, std::size_t bytes) {
  EventLog log(0);
  const auto watcher = std::make_shared<Signal>();
  log.Subscribe(0, watcher);
  for (Version version = 1; std::cmp_less_equal(version, events); ++version) {
    Delta delta{{.nodes = {{}}}};
    if (version == 1 && bytes > 0) delta.nodes[0].item.name.resize(bytes - events * delta.bytes());
    log.Append({.kind = Event::kEdited,
                .version = version,
                .delta = std::make_shared<Delta>(std::move(delta))},
               /*oldest_kept=*/version);
  }
  return log.ReadAfter(0, 1).status();
}

// Answers with two nodes, of `bytes` in all as Protobuf.
class SizedAnswer final : public http::ChannelCall {
 public:
  explicit SizedAnswer(std::size_t bytes) : sizes_{bytes / 2, bytes - bytes / 2} {}

  absl::StatusOr<bool> Read(google::protobuf::Message& message) override {
    if (sizes_.empty()) return false;
    constexpr std::size_t kTagAndLengthBytes = 5;
    message.CopyFrom(MakeNode(0, std::string(sizes_.back() - kTagAndLengthBytes, 'x')));
    EXPECT_EQ(message.ByteSizeLong(), sizes_.back());
    sizes_.pop_back();
    return true;
  }

 private:
  std::vector<std::size_t> sizes_;
};

// Draws nodes in rows of 200, and joins as many pairs of them as there are `edges`.
render::Scene DrawGraph(int nodes, int edges, const std::string& name = "") {
  const auto position = [](int id) {
    const int row = id / 200;
    return render::GraphScene::Position{1.0 * (id % 200), 1.0 * row};
  };
  render::GraphScene scene({});
  for (int id = 0; id < nodes; ++id) scene.Survey(id, position(id));
  scene.Frame({100, 100});
  for (int id = 0; id < nodes; ++id) scene.AddNode(id, position(id), name);
  for (int i = 0; i < edges; ++i) scene.AddEdge(i % 500, 500 + i / 500);
  return std::move(scene).Finish();
}

// Also expects a scene to say that it is thinned exactly when it is.
bool ShowsAll(const render::Scene& scene, std::size_t shown, int count) {
  EXPECT_EQ(scene.thinned, std::cmp_less(shown, count));
  return std::cmp_equal(shown, count);
}

}  // namespace

std::vector<Limit> PartLimits() {
  static constexpr char kLag[] = "A watcher's lag, once its version is not kept";
  return {
      Dropping("Requests that wait for a worker", 1024,
               [](int n) { return QueuesAll(n, /*one_caller=*/true); }),
      Dropping("Requests that wait for a worker", 2048,
               [](int n) { return QueuesAll(n, /*one_caller=*/false); }),
      Dropping("Request ids kept", 100'000, RemembersFirstRequestId),
      {.what = kLag,
       .value = 10'000,
       .attempt = [](Bench&, double n) { return WatchFromBehind(n, 0); },
       .code = absl::StatusCode::kOutOfRange,
       .says = "behind"},
      {.what = kLag,
       .value = 16 << 20,
       .attempt = [](Bench&, double n) { return WatchFromBehind(2, n); },
       .code = absl::StatusCode::kOutOfRange,
       .says = "behind"},
      {.what = "A merged answer",
       .value = 16 << 20,
       .attempt =
           [](Bench&, double n) {
             SizedAnswer answer(n);
             return http::ReadMerged(answer, v1::Node(), /*as_array=*/false).status();
           },
       .code = absl::StatusCode::kResourceExhausted},

      Dropping("A drawing", 30'000,
               [](int n) {
                 const render::Scene scene = DrawGraph(n, 0);
                 return ShowsAll(scene, scene.nodes.size(), n);
               }),
      Dropping("A drawing", 100'000,
               [](int n) {
                 const render::Scene scene = DrawGraph(1000, n);
                 return ShowsAll(scene, scene.edges.size(), n);
               }),
      Dropping("A drawing", 5000,
               [](int n) {
                 render::GridScene grid({.width = 2}, {100, 100});
                 grid.AddRow("..");
                 for (int i = 0; i < n; ++i) grid.AddLink({0, 0}, {1, 0});
                 const render::Scene scene = std::move(grid).Finish();
                 return ShowsAll(scene, scene.links.size(), n);
               }),
      Dropping("A drawing", 50'000,
               [](int n) {
                 render::Scene scene;
                 scene.SetRoute(std::vector<render::Stop>(n));
                 return ShowsAll(scene, scene.route.size(), n);
               }),
      Dropping("A drawing", 200,
               [](int n) { return std::ssize(DrawGraph(n, 0, "a").labels) == n; }),
  };
}

}  // namespace waypost::test
