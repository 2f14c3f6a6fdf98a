#include "cli/generate/band_layout.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "cli/generate/site.h"

namespace waypost::cli {
namespace {

// Where the avenue leaves row `y`. Its bends are parabolas, since sines differ between platforms.
std::int64_t AvenueExit(std::int64_t y) {
  constexpr std::int64_t kBendRows = 659;
  constexpr std::int64_t kBendDepth = 150;
  static_assert(kFullBandEnd.y % kBendRows == 0);
  const std::int64_t along = y % kBendRows;
  const std::int64_t bend = 4 * kBendDepth * along * (kBendRows - along) / (kBendRows * kBendRows);
  return y * kFullBandEnd.x / kFullBandEnd.y + (y / kBendRows % 2 == 0 ? bend : -bend);
}

std::int64_t AvenueEntry(std::int64_t y) { return y == 0 ? 0 : AvenueExit(y - 1); }

std::uint64_t ChunksBelowRow(std::int64_t y) { return y * kFullBandChunks / (kFullBandEnd.y + 1); }

}  // namespace

bool BandLayout::OnAvenue(Site site) {
  return (site.x - AvenueEntry(site.y)) * (site.x - AvenueExit(site.y)) <= 0;
}

std::vector<Site> BandLayout::NextRow() {
  const std::int64_t y = next_y_++;
  const std::uint64_t count = std::min(chunks_left_, ChunksBelowRow(y + 1) - ChunksBelowRow(y));
  chunks_left_ -= count;
  std::vector<Site> row;
  // Outwards from the avenue, so that a last row which is cut short still hangs on to it.
  for (std::int64_t offset = 0; row.size() < count; offset = (offset > 0 ? 0 : 1) - offset) {
    const Site site = {AvenueEntry(y) + offset, y};
    if (OnAvenue(site) || !IsVacant(seed_, site)) row.push_back(site);
  }
  std::ranges::sort(row, {}, &Site::x);
  return row;
}

}  // namespace waypost::cli
