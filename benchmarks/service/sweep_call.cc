#include "benchmarks/service/sweep_call.h"

#include <map>
#include <random>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "benchmarks/report.h"
#include "google/protobuf/text_format.h"
#include "google/protobuf/util/json_util.h"

namespace waypost::benchmark {
namespace {

enum class Form { kRequest, kTyped };

const google::protobuf::MethodDescriptor* MethodNamed(const std::string& name) {
  for (const char* service : {"Graph", "Navigation", "Analysis"}) {
    const auto* const method = google::protobuf::DescriptorPool::generated_pool()->FindMethodByName(
        absl::StrCat("waypost.v1.", service, "Service.", name));
    if (method) return method;
  }
  return nullptr;
}

std::string Dearer(v1::Chunk chunk) {
  for (v1::Chunk::Road& road : *chunk.mutable_roads()) road.set_cost(road.cost() + 1);
  return chunk.ShortDebugString();
}

// Where there is no path, its start alone.
std::string PathIds(const Scene& scene, const Site& from, const Site& to) {
  v1::PathResult path =
      OrDie(scene.client.FindPath(scene.graph, MakeQuery(ById(from.id), ById(to.id))));
  if (path.node_ids().empty()) path.add_node_ids(from.id);
  return absl::StrCat("[", absl::StrJoin(path.node_ids(), ","), "]");
}

std::string Fill(const std::string& text, Form form, const Scene& scene, std::uint64_t seed) {
  const Sample& sample = scene.sample;
  std::mt19937_64 random(seed);
  std::uniform_real_distribution<double> unit(0, 0.9);
  const double x = unit(random);
  const double y = unit(random);
  const double far_x = unit(random);
  const Site& a = sample.SiteAt(x, y);
  const Site& b = sample.SiteAt(far_x, unit(random));
  const auto node = [&](std::uint64_t id) {
    if (form == Form::kTyped) return sample.Spell(id);
    return sample.kind == kNamed ? absl::StrCat("{ name: '", sample.Spell(id), "' }")
                                 : absl::StrCat("{ id: ", id, " }");
  };
  const NodePlace place = NodePlace::FromId(a.id);
  std::map<std::string, std::string> values = {
      {"$graph", scene.graph},
      {"$dir", scene.directory},
      {"$a", node(a.id)},
      {"$b", node(b.id)},
      {"$next", node(a.next_id)},
      {"$close", node(sample.SiteAt(x + 3.0 / sample.side, y + 4.0 / sample.side).id)},
      {"$xy", absl::StrCat("x: ", a.x, " y: ", a.y)},
      {"$at", absl::StrCat(a.x, ",", a.y)},
      {"$place", absl::StrCat("x: ", place.chunk_x, " y: ", place.chunk_y)},
  };
  if (absl::StrContains(text, "$chunk")) values["$chunk"] = Dearer(sample.ChunkOf(a));
  if (absl::StrContains(text, "$path")) values["$path"] = PathIds(scene, a, b);
  if (absl::StrContains(text, "$previous")) {
    values["$previous"] =
        absl::StrCat(OrDie(scene.client.DescribeGraph(scene.graph)).version() - 1);
  }
  return absl::StrReplaceAll(text, values);
}

}  // namespace

Call MakeCall(const Row& row, const Scene& scene, std::uint64_t seed) {
  const auto fill = [&](const std::string& text, Form form, int index) {
    return Fill(text, form, scene, seed * row.count + index);
  };
  const auto copies = [&](const std::string& text, Form form) {
    std::string all;
    for (int i = 0; i < row.count && !text.empty(); ++i) all += fill(text, form, i) + "\n";
    return all;
  };

  Call call{.method = MethodNamed(row.method), .input = copies(row.line, Form::kTyped)};
  call.arguments = absl::StrSplit(
      absl::StrReplaceAll(fill(row.command, Form::kTyped, 0), {{"$items", call.input}}),
      absl::ByAnyChar(" \n"), absl::SkipEmpty());
  if (row.method.empty()) return call;
  if (!call.method) OrDie(absl::NotFoundError(row.name + ": no such method"));

  const std::string items = copies(row.item, Form::kRequest);
  for (int i = 0; i < (call.method->client_streaming() ? row.count : 1); ++i) {
    call.requests.push_back(NewMessage(call.method->input_type()));
    if (!google::protobuf::TextFormat::ParseFromString(
            absl::StrReplaceAll(fill(row.request, Form::kRequest, i), {{"$items", items}}),
            call.requests.back().get())) {
      OrDie(absl::InvalidArgumentError(row.name + ": cannot parse the request"));
    }
  }
  if (auto* const first = dynamic_cast<v1::CreateGraphRequest*>(call.requests[0].get())) {
    first->mutable_header()->MergeFrom(scene.sample.header);
    call.requests.insert(call.requests.end(), scene.sample.parts.begin(), scene.sample.parts.end());
  } else if (const auto* const edit = dynamic_cast<v1::EditGraphRequest*>(call.requests[0].get())) {
    v1::EditGraphRequest changes;
    *changes.mutable_changes() = edit->changes();
    call.input = RequestJson(changes);
  }
  return call;
}

std::shared_ptr<google::protobuf::Message> NewMessage(const google::protobuf::Descriptor* type) {
  return std::shared_ptr<google::protobuf::Message>(
      google::protobuf::MessageFactory::generated_factory()->GetPrototype(type)->New());
}

std::string RequestJson(const google::protobuf::Message& request) {
  std::string json;
  if (!google::protobuf::util::MessageToJsonString(request, &json).ok()) {
    OrDie(absl::InternalError("cannot write a request as JSON"));
  }
  return json;
}

}  // namespace waypost::benchmark
