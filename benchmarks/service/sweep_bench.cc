#include "benchmarks/service/sweep_bench.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "benchmarks/report.h"

namespace waypost::benchmark {
namespace {

constexpr char kSampleName[] = "sample";
constexpr char kScratchName[] = "scratch";

std::vector<v1::Change> SetupChanges(Setup setup, const Sample& sample) {
  const Site& site = sample.SiteAt(0.5, 0.5);
  switch (setup) {
    case Setup::kEdited:
      // The new wall is in a corner of the map, where no query begins or ends.
      return {sample.header.has_grid()
                  ? FillTiles(TilePlace::FromId(sample.SiteAt(0.95, 0.95).id), '@')
                  : SetEdge(ById(site.id), ById(site.next_id), 123)};
    case Setup::kNegative:
      return {SetEdge(ById(site.next_id), ById(site.id), -1000)};
    case Setup::kProfile:
      return {SetProfile(MakeProfile("wary", {"S"}))};
    default:
      return {};
  }
}

}  // namespace

Bench::Bench(const Sample& sample)
    : sample_(sample),
      server_({"--store", directory_.Path("store"), "--http-listen", "127.0.0.1:0"}) {
  Connect();
  v1::GraphHeader header = sample.header;
  header.set_graph(kSampleName);
  OrDie(Upload(client_, header, sample.parts));
}

absl::StatusOr<Timings> Bench::Time(const Row& row, double budget) {
  Timings medians;
  std::size_t max_calls = 1000;
  for (std::size_t i = 0; i < interfaces_.size(); ++i) {
    std::vector<Timing> timings;
    absl::StatusOr<std::optional<Timing>> timing = Timing{};
    for (double spent = 0; timings.size() < max_calls;) {
      // One stall must not end the series, or it would be the median.
      if (spent > (timings.size() < 3 ? 3 * budget : budget)) break;
      spent += Seconds([&] {
        timing = interfaces_[i](Prepare(row, timings.size()), medians[0].value_or(Timing{}));
      });
      if (!timing.ok()) {
        return absl::UnknownError(
            absl::StrCat("by ", kInterfaceNames[i], ": ", timing.status().ToString()));
      }
      if (!*timing) break;
      timings.push_back(**timing);
    }
    if (timings.empty()) continue;
    if (i == 0) max_calls = timings.size();
    std::ranges::sort(timings, {}, &Timing::seconds);
    medians[i] = timings[(timings.size() - 1) / 2];
  }
  return medians;
}

double Bench::Restart() {
  DropScratch();
  interfaces_ = {};
  server_.Stop();
  const double seconds = Seconds([&] { server_.Start(); });
  Connect();
  return seconds;
}

absl::StatusOr<Timings> Bench::TimeOnce(const Row& row) {
  const absl::StatusOr<std::optional<Timing>> timing = interfaces_[0](Prepare(row, 0), {});
  if (!timing.ok()) return timing.status();
  return Timings{*timing};
}

void Bench::Connect() {
  const std::string& address = server_.address();
  client_ = Client(address).WithTimeout(absl::Minutes(10));
  interfaces_ = {GrpcInterface(address),       ClientInterface(address),
                 GameClientInterface(address), HttpInterface(server_.http_address()),
                 CliInterface(address, false), CliInterface(address, true)};
  const Call list = Prepare({.method = "ListGraphs"}, 0);
  for (const Interface& interface : interfaces_) OrDie(interface(list, {}));
}

void Bench::DropScratch() {
  const absl::Status status = client_.DeleteGraph(kScratchName).status();
  if (!absl::IsNotFound(status)) OrDie(status);
}

Call Bench::Prepare(const Row& row, int seed) {
  const bool on_sample = row.setup == Setup::kSample || row.setup == Setup::kRepeat;
  if (!on_sample) DropScratch();
  if (!on_sample && row.setup != Setup::kNone) {
    OrDie(client_.ForkGraph(kSampleName, kScratchName, {.lease = absl::Hours(1)}));
    const std::vector<v1::Change> changes = SetupChanges(row.setup, sample_);
    if (!changes.empty()) OrDie(client_.EditGraph(kScratchName, changes));
  }
  Call call = MakeCall(
      row, {sample_, client_, on_sample ? kSampleName : kScratchName, directory_.Path("")}, seed);
  if (row.setup == Setup::kRepeat) OrDie(interfaces_[0](call, {}));
  return call;
}

}  // namespace waypost::benchmark
