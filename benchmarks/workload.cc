#include "benchmarks/workload.h"

#include <fstream>
#include <optional>
#include <random>

#include "benchmarks/report.h"
#include "cli/formats/graph_file.h"
#include "cli/generate/city.h"
#include "common/status_macros.h"
#include "server/kinds/chunk_world/chunk_world.h"

namespace waypost::benchmark {
namespace {

class BuilderSink final : public cli::GraphSink {
 public:
  absl::Status Begin(std::optional<double> tick) override { return BeginChunkWorld(tick, 0); }
  absl::Status BeginChunkWorld(std::optional<double> tick, std::uint32_t chunk_size) override {
    ASSIGN_OR_RETURN(const TickScale scale, tick ? TickScale::Create(*tick) : TickScale());
    if (chunk_size > 0) builder_ = std::make_unique<ChunkWorldBuilder>(scale, chunk_size);
    if (chunk_size == 0) builder_ = std::make_unique<GeneralBuilder>(scale);
    return absl::OkStatus();
  }
  absl::Status AddChunk(const v1::ChunkPlace& chunk) override {
    dynamic_cast<ChunkWorldBuilder&>(*builder_).AddChunk(ChunkAt(chunk.x(), chunk.y()));
    return absl::OkStatus();
  }
  absl::Status AddNode(const cli::NodeRecord& node) override {
    return builder_->AddNode({NodeId{node.id}, std::string(node.name), node.position});
  }
  absl::Status AddEdge(const cli::EdgeRecord& edge) override {
    ASSIGN_OR_RETURN(const Ticks cost, builder_->scale().ToTicks(edge.cost));
    return builder_->AddEdge({NodeId{edge.from}, NodeId{edge.to}, edge.key, cost});
  }
  WorldPtr Build() { return OrDie(std::move(*builder_).BuildWorld()); }

 private:
  std::unique_ptr<WorldBuilder> builder_;
};

}  // namespace

WorldPtr LoadWorld(const WorkloadOptions& options) {
  BuilderSink sink;
  OrDie(options.file.empty()
            ? cli::GenerateCity({.chunks = options.chunks,
                                 .seed = options.seed,
                                 .shape = options.shape,
                                 .potential = options.potential,
                                 .negative_cycle = options.negative_cycle,
                                 .teleporters = options.teleporters},
                                sink, nullptr)
                  .status()
            : cli::ReadGraphFile(options.file, {.two_way = options.two_way}, sink));
  return sink.Build();
}

Pairs RandomPairs(const Graph& graph, std::size_t count, std::uint64_t seed) {
  const std::vector<NodeIndex> nodes = graph.Nodes();
  std::mt19937_64 random(seed);
  Pairs pairs(count);
  for (auto& [from, to] : pairs) {
    from = nodes[random() % nodes.size()];
    to = nodes[random() % nodes.size()];
  }
  return pairs;
}

void Export(const Graph& graph, const Pairs& pairs, const std::string& stem) {
  const GraphStats& stats = graph.stats();
  const auto file = OrDie(cli::CreateGraphFile(
      stem + ".gr", {stats.nodes, stats.edges, 0, graph.is_positioned() ? stats.nodes : 0}));
  OrDie(file->Begin(graph.scale().tick()));
  for (NodeIndex node = 0; node < graph.index_limit(); ++node) {
    OrDie(file->AddNode({.id = node + 1, .position = graph.position(node)}));
  }
  for (NodeIndex node = 0; node < graph.index_limit(); ++node) {
    for (const Arc& arc : graph.OutArcs(node)) {
      OrDie(file->AddEdge({node + 1, arc.head + 1, graph.scale().ToCost(arc.cost), arc.key}));
    }
  }
  OrDie(file->Finish());
  std::ofstream out(stem + ".pairs");
  for (const auto& [from, to] : pairs) out << from + 1 << ' ' << to + 1 << '\n';
}

}  // namespace waypost::benchmark
