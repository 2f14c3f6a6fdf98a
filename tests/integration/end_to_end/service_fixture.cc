#include "tests/integration/end_to_end/service_fixture.h"

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"

namespace waypost::test {

v1::Node MakeNodeAt(std::uint64_t id, double x, double y) {
  v1::Node node = MakeNode(id);
  node.mutable_position()->set_x(x);
  node.mutable_position()->set_y(y);
  return node;
}

v1::PathQuery Query(const std::string& from, const std::string& to, v1::Algorithm algorithm) {
  v1::PathQuery query = MakeQuery(ByName(from), ByName(to));
  query.set_algorithm(algorithm);
  query.set_with_names(true);
  return query;
}

v1::FindPathsRequest Batch(const std::vector<v1::PathQuery>& queries, const std::string& graph) {
  v1::FindPathsRequest batch;
  batch.set_graph(graph);
  batch.mutable_queries()->Add(queries.begin(), queries.end());
  return batch;
}

ServiceTest::ServiceTest(std::vector<std::string> server_args)
    : server_(std::move(server_args)),
      client_(Client(server_.address()).WithTimeout(absl::Minutes(4))) {}

absl::StatusOr<v1::GraphInfo> ServiceTest::Create(const std::string& graph,
                                                  const std::vector<v1::Edge>& edges,
                                                  const std::vector<v1::Node>& nodes,
                                                  const CreateOptions& options) {
  const auto upload = client_.CreateGraph(graph, options);
  for (const v1::Node& node : nodes) upload->AddNode(node).IgnoreError();
  for (const v1::Edge& edge : edges) upload->AddEdge(edge).IgnoreError();
  return upload->Finish();
}

void ServiceTest::Draw(const std::string& drawing,
                       const std::map<char, std::pair<double, double>>& positions) {
  std::set<char> letters;
  std::map<std::string, std::uint32_t> next_key;
  std::vector<v1::Edge> edges;
  for (const std::string& item : std::vector<std::string>(absl::StrSplit(drawing, ", "))) {
    letters.insert(item[0]);
    if (item.size() == 1) continue;
    letters.insert(item[2]);
    const double cost = item.size() > 3 ? std::stod(item.substr(3)) : 1;
    edges.push_back(MakeEdge(item[0], item[2], cost, next_key[item.substr(0, 3)]++));
  }
  std::vector<v1::Node> nodes;
  for (const char letter : letters) {
    const auto [x, y] = positions.contains(letter) ? positions.at(letter)
                                                   : std::pair<double, double>(letter, letter % 3);
    nodes.push_back(MakeNodeAt(letter, x, y));
    nodes.back().set_name(std::string(1, letter));
  }
  ASSERT_THAT(Create(kGraph, edges, nodes, {.replace = true}), IsOk());
}

std::string ServiceTest::Route(const std::string& from, const std::string& to,
                               v1::Algorithm algorithm) {
  const absl::StatusOr<v1::PathResult> path = client_.FindPath(kGraph, Query(from, to, algorithm));
  if (!path.ok()) return path.status().ToString();
  if (path->outcome() == v1::OUTCOME_UNREACHABLE) return "unreachable";
  if (path->outcome() == v1::OUTCOME_NEGATIVE_CYCLE) return "negative cycle";
  EXPECT_EQ(path->outcome(), v1::OUTCOME_FOUND);
  EXPECT_TRUE(path->optimal());
  EXPECT_EQ(path->cost_bound(), 1);
  const std::string nodes = path->node_names().empty() ? absl::StrJoin(path->node_ids(), " ")
                                                       : absl::StrJoin(path->node_names(), " ");
  return absl::StrFormat("%.16g via %s", path->cost(), nodes);
}

absl::StatusOr<v1::CheckReachabilityResponse> ServiceTest::Reach(
    const std::vector<std::pair<std::string, std::string>>& pairs) {
  v1::CheckReachabilityRequest request;
  request.set_graph(kGraph);
  for (const auto& [from, to] : pairs) {
    v1::NodePair& pair = *request.add_pairs();
    *pair.mutable_from() = ByName(from);
    *pair.mutable_to() = ByName(to);
  }
  return client_.CheckReachability(request);
}

absl::StatusOr<v1::FindOrderResponse> ServiceTest::Order() {
  v1::FindOrderRequest request;
  request.set_graph(kGraph);
  request.set_with_names(true);
  return client_.FindOrder(request);
}

absl::StatusOr<v1::FindNegativeCycleResponse> ServiceTest::NegativeCycle(
    const std::string& source) {
  v1::FindNegativeCycleRequest request;
  request.set_graph(kGraph);
  request.set_with_names(true);
  if (!source.empty()) *request.mutable_source() = ByName(source);
  return client_.FindNegativeCycle(request);
}

std::vector<std::string> ServiceTest::GraphNames() {
  std::vector<std::string> names;
  const std::vector<v1::GraphInfo> graphs = client_.ListGraphs().value();
  names.reserve(graphs.size());
  for (const v1::GraphInfo& info : graphs) names.push_back(info.graph());
  return names;
}

}  // namespace waypost::test
