// The input chooses the stored parts of a graph and of its edits, which are replayed as at a start.

#include <zstd.h>

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "server/kinds/grid/grid_world.h"
#include "server/kinds/part.pb.h"
#include "server/query/indexed_world.h"
#include "server/store/codec.h"
#include "tests/fuzz/choices.h"
#include "tests/fuzz/require.h"

namespace waypost::fuzz::store {
namespace {

using Parts = std::vector<std::string>;

void ChooseHeader(Choices& choose, Kind kind, stored::Part& part) {
  part.set_tick(choose.OneIn(8) ? choose.Real() : 0.001);
  if (kind == Kind::kChunkWorld) part.set_chunk_size(3 + choose.Integer(4));
  if (kind != Kind::kGrid) return;
  stored::Grid& grid = *part.mutable_grid();
  grid.set_width(36 - choose.Below(37));
  grid.set_height(12 - choose.Below(13));
  grid.set_floors(2 - choose.Below(3));
  grid.set_diagonals(choose.OneIn(2));
  grid.set_cuts_corners(choose.OneIn(2));
  grid.set_symbols(".@~");
  for (const double cost : {choose.Real(), 0.0, choose.Real()}) grid.add_costs(cost);
  const std::string row = choose.Symbols(choose.Below(4)) + std::string(36, '.');
  for (std::uint32_t i = 0; i < grid.height() * grid.floors(); ++i) {
    part.add_rows(row.substr(i % 3, grid.width()));
  }
}

void ChooseItems(Choices& choose, Kind kind, std::uint32_t verbs, stored::Part& part) {
  const auto some_ids = [&](int shift) {
    std::set<std::uint64_t> ids;
    for (int i = choose.Below(8); i > 0; --i) ids.insert(choose.Id(kind) >> shift);
    return ids;
  };
  for (std::uint64_t last = 0; const std::uint64_t id : some_ids(0)) {
    stored::Nodes& nodes = *part.mutable_nodes();
    nodes.add_verbs(choose.Below(verbs));
    nodes.add_id_gaps(id - std::exchange(last, id));
    const std::string name = choose.OneIn(4) ? choose.Word() : "";
    nodes.add_name_sizes(name.size());
    nodes.mutable_names()->append(name);
    const bool positioned = choose.OneIn(4);
    nodes.add_positioned(positioned);
    for (int i = 0; positioned && i < 3; ++i) nodes.add_coordinates(choose.Real());
  }
  for (std::uint64_t last = 0; const std::uint64_t from : some_ids(0)) {
    stored::Edges& edges = *part.mutable_edges();
    edges.add_verbs(choose.Below(verbs));
    edges.add_from_gaps(from - std::exchange(last, from));
    edges.add_to_gaps(choose.Id(kind) - from);
    edges.add_keys(choose.Integer(2));
    edges.add_costs(choose.OneIn(8) ? -choose.Integer(9) : choose.Integer(256));
    if (!choose.OneIn(4)) continue;
    stored::Tags& tags = *edges.add_tags();
    tags.set_edge(edges.verbs_size() - 1);
    tags.add_names(choose.Word());
    tags.set_cost(choose.Real());
  }
  if (choose.OneIn(2)) {
    for (std::uint64_t last = 0; const std::uint64_t id : some_ids(16)) {
      part.mutable_chunks()->add_verbs(choose.Below(verbs));
      part.mutable_chunks()->add_id_gaps(id - std::exchange(last, id));
    }
  }
  if (choose.OneIn(2)) {
    for (std::uint64_t last = 0; const std::uint64_t id : some_ids(0)) {
      part.mutable_tiles()->add_id_gaps(id - std::exchange(last, id));
      part.mutable_tiles()->mutable_symbols()->append(choose.Symbols(1));
    }
  }
  if (!choose.OneIn(4)) return;
  stored::Profile& profile = *part.add_profiles();
  profile.set_verb(choose.Below(verbs));
  profile.set_name(choose.Word());
  if (choose.OneIn(2)) profile.add_forbidden(choose.Word());
  profile.add_factored(choose.Word());
  profile.add_factors(choose.Real());
  profile.set_size(1 + choose.Integer(3));
}

void Damage(Choices& choose, std::string& bytes) {
  while (choose.OneIn(16) && !bytes.empty()) {
    bytes[choose.Below(256) * bytes.size() / 256] = static_cast<char>(choose.Below(256));
  }
}

Parts ChooseParts(Choices& choose, Kind kind, bool is_graph) {
  Parts parts;
  do {
    stored::Part part;
    if (is_graph && parts.empty()) ChooseHeader(choose, kind, part);
    ChooseItems(choose, kind, is_graph ? 1 : 3, part);
    std::string& bytes = parts.emplace_back('\0' + part.SerializeAsString());
    Damage(choose, bytes);
    if (!choose.OneIn(16)) continue;
    std::string packed(1 + ZSTD_compressBound(bytes.size()), '\1');
    packed.resize(1 + ZSTD_compress(&packed[1], packed.size() - 1, &bytes[1], bytes.size() - 1, 1));
    bytes = packed;
    Damage(choose, bytes);
  } while (choose.OneIn(8));
  return parts;
}

Parts Encoded(const auto& value) {
  Parts parts;
  RequireOk(Encode(value,
                   [&](std::string part) {
                     parts.push_back(std::move(part));
                     return absl::OkStatus();
                   }),
            "it can be encoded");
  return parts;
}

absl::StatusOr<WorldPtr> DecodeWholeGraph(std::size_t part_count, PartSource source) {
  return DecodeWorld(part_count, source);
}

auto Decoded(auto decode, const Parts& parts) {
  auto value = decode(parts.size(), [&](std::size_t number) { return parts[number]; });
  Require(value.ok() || absl::IsDataLoss(value.status()), "damage is DATA_LOSS", value.status());
  return value;
}

void RequireStorable(const World& world) {
  const absl::StatusOr<WorldPtr> again = Decoded(DecodeWholeGraph, Encoded(world));
  RequireOk(again.status(), "a graph that was accepted can be stored and loaded");
  Require((*again)->stats() == world.stats() && CountChanges(*again) == CountChanges(world),
          "a graph comes back with the same stats");
}

}  // namespace

void Run(std::string_view input) {
  Choices choose(input);
  const Kind kind = choose.Among({Kind::kGeneral, Kind::kGrid, Kind::kChunkWorld});
  const absl::StatusOr<WorldPtr> root = Decoded(DecodeWholeGraph, ChooseParts(choose, kind, true));
  if (!root.ok() || (GetGrid(**root) && GetGrid(**root)->tiles().size() > 10'000)) return;
  RequireStorable(**root);
  absl::StatusOr<IndexedWorld> state = IndexedWorld::Build(*root, {});
  while (state.ok() && !choose.empty()) {
    const absl::StatusOr<Delta> delta = Decoded(DecodeDelta, ChooseParts(choose, kind, false));
    if (!delta.ok()) continue;
    const Parts parts = Encoded(*delta);
    Require(Encoded(Decoded(DecodeDelta, parts).value()) == parts, "a delta comes back the same");
    absl::StatusOr<WorldUpdate> applied = state->world().ApplyDelta(*delta);
    if (!applied.ok()) continue;
    RequireStorable(*applied->world);
    state = state->RepairIndex(*applied, {});
  }
}

}  // namespace waypost::fuzz::store
