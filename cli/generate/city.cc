#include "cli/generate/city.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "cli/formats/graph_sink.h"
#include "cli/generate/band_layout.h"
#include "cli/generate/chunk.h"
#include "cli/generate/site.h"
#include "cli/generate/square_layout.h"
#include "common/node_place.h"
#include "common/status_macros.h"

namespace waypost::cli {
namespace {

constexpr double kTicksPerCell = 1000;

std::uint64_t IdOf(Site site, Cell cell) {
  return NodePlace{static_cast<std::int32_t>(site.x), static_cast<std::int32_t>(site.y), cell.x,
                   cell.y}
      .id();
}

// Sends one city to a sink.
class CityWriter {
 public:
  CityWriter(const CityOptions& options, GraphSink& sink)
      : options_(options),
        max_potential_ticks_(std::floor(options.potential * kTicksPerCell + 1e-6)),
        sink_(sink),
        teleporter_ends_(2 * options.teleporters) {
    SiteRandom random(options.seed, {}, SiteRandom::Topic::kTeleporters);
    const std::uint32_t nodes = options.chunks * kChunkNodes;
    for (std::size_t end = 0; end < teleporter_ends_.size(); end += 2) {
      const std::uint32_t first = random.Below(nodes);
      unmet_ends_.emplace(first, end);
      unmet_ends_.emplace((first + 1 + random.Below(nodes - 1)) % nodes, end + 1);
    }
  }

  template <typename Layout>
  absl::StatusOr<CityReport> Write(Layout layout,
                                   const std::function<void(std::uint64_t)>& progress) {
    RETURN_IF_ERROR(sink_.BeginChunkWorld(1 / kTicksPerCell, kChunkSide));
    while (!layout.done()) {
      south_row_ = std::exchange(row_, {});
      for (const Site site : layout.NextRow()) RETURN_IF_ERROR(WriteChunk(site));
      if (progress) progress(chunks_done_);
    }
    for (std::uint32_t i = 0; i < teleporter_ends_.size(); i += 2) {
      RETURN_IF_ERROR(
          WriteRoad(teleporter_ends_[i], teleporter_ends_[i + 1], kTicksPerCell, 1 + i / 2));
    }
    return report_;
  }

 private:
  // Writes a chunk, and its roads to the west and the south.
  absl::Status WriteChunk(Site site) {
    const bool on_avenue = options_.shape == CityShape::kBand && BandLayout::OnAvenue(site);
    const Chunk& chunk = row_[site.x] = MakeChunk(options_.seed, site, on_avenue);
    for (const Cell cell : chunk.nodes) RETURN_IF_ERROR(WriteNode(site, cell));
    RETURN_IF_ERROR(WriteRoads(chunk.roads, chunk, chunk));
    RETURN_IF_ERROR(WriteBorder(chunk, row_, site.x - 1));
    RETURN_IF_ERROR(WriteBorder(chunk, south_row_, site.x));
    if (options_.negative_cycle && chunks_done_ == options_.chunks / 2) {
      RETURN_IF_ERROR(PlantCycle(chunk));
    }
    ++chunks_done_;
    for (auto end = unmet_ends_.begin();
         end != unmet_ends_.end() && end->first < chunks_done_ * kChunkNodes;
         end = unmet_ends_.erase(end)) {
      teleporter_ends_[end->second] = IdOf(site, chunk.nodes[end->first % kChunkNodes]);
    }
    return absl::OkStatus();
  }

  absl::Status WriteBorder(const Chunk& chunk, const std::map<std::int64_t, Chunk>& row,
                           std::int64_t x) {
    const auto found = row.find(x);
    if (found == row.end()) return absl::OkStatus();
    return WriteRoads(MakeBorder(options_.seed, chunk, found->second), chunk, found->second);
  }

  absl::Status PlantCycle(const Chunk& chunk) {
    std::vector<std::uint64_t>& cycle = report_.negative_cycle;
    for (int i = 0; cycle.size() < 3; ++i) {
      const Cell cell = {i % kChunkSide, i / kChunkSide};
      if (std::ranges::count(chunk.nodes, cell) > 0) continue;
      RETURN_IF_ERROR(WriteNode(chunk.site, cell));
      cycle.push_back(IdOf(chunk.site, cell));
    }
    RETURN_IF_ERROR(WriteEdge(IdOf(chunk.site, chunk.nodes[0]), cycle[0], kTicksPerCell));
    RETURN_IF_ERROR(WriteEdge(cycle[0], cycle[1], kTicksPerCell));
    RETURN_IF_ERROR(WriteEdge(cycle[1], cycle[2], kTicksPerCell));
    return WriteEdge(cycle[2], cycle[0], -3 * kTicksPerCell);
  }

  absl::Status WriteNode(Site site, Cell cell) {
    const double x = site.x * kChunkSide + cell.x;
    const double y = site.y * kChunkSide + cell.y;
    return sink_.AddNode({.id = IdOf(site, cell), .position = {{x, y, 0}}});
  }

  absl::Status WriteRoads(const std::vector<Road>& roads, const Chunk& start, const Chunk& end) {
    for (const Road& road : roads) {
      RETURN_IF_ERROR(WriteRoad(IdOf(start.site, start.nodes[road.from]),
                                IdOf(end.site, end.nodes[road.to]),
                                std::ceil(std::sqrt(road.squared_length) * kTicksPerCell)));
    }
    return absl::OkStatus();
  }

  absl::Status WriteRoad(std::uint64_t one, std::uint64_t other, double ticks,
                         std::uint32_t key = 0) {
    RETURN_IF_ERROR(WriteEdge(one, other, ticks, key));
    return WriteEdge(other, one, ticks, key);
  }

  absl::Status WriteEdge(std::uint64_t from, std::uint64_t to, double ticks,
                         std::uint32_t key = 0) {
    if (max_potential_ticks_ > 0) ticks += PotentialTicks(from) - PotentialTicks(to);
    return sink_.AddEdge({from, to, ticks / kTicksPerCell, key});
  }

  double PotentialTicks(std::uint64_t id) const {
    return SiteRandom(options_.seed, {static_cast<std::int64_t>(id)}, SiteRandom::Topic::kPotential)
        .Below(max_potential_ticks_ + 1);
  }

  const CityOptions options_;
  const std::uint32_t max_potential_ticks_;
  GraphSink& sink_;
  std::uint64_t chunks_done_ = 0;
  std::map<std::int64_t, Chunk> row_;  // By x.
  std::map<std::int64_t, Chunk> south_row_;
  std::vector<std::uint64_t> teleporter_ends_;  // Node ids, two for each teleporter.
  // From the rank of a node that is still to come, to its place in `teleporter_ends_`.
  std::multimap<std::uint32_t, std::size_t> unmet_ends_;
  CityReport report_;
};

template <typename Number>
absl::Status CheckRange(const char* what, Number value, int least, int most) {
  if (value >= static_cast<Number>(least) && value <= static_cast<Number>(most)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      absl::StrCat(what, ": got ", value, ", must be from ", least, " to ", most));
}

}  // namespace

absl::StatusOr<CityReport> GenerateCity(
    const CityOptions& options, GraphSink& sink,
    const std::function<void(std::uint64_t chunks_done)>& progress) {
  RETURN_IF_ERROR(CheckRange("chunks", options.chunks, 1, kMaxCityChunks));
  RETURN_IF_ERROR(CheckRange("potential", options.potential, 0, kMaxCityPotential));
  RETURN_IF_ERROR(CheckRange("teleporters", options.teleporters, 0, kMaxCityTeleporters));
  CityWriter writer(options, sink);
  return options.shape == CityShape::kBand
             ? writer.Write(BandLayout(options.seed, options.chunks), progress)
             : writer.Write(SquareLayout(options.seed, options.chunks), progress);
}

}  // namespace waypost::cli
