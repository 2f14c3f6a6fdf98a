#include "cli/generate/square_layout.h"

#include <cstdint>
#include <vector>

#include "cli/generate/site.h"

namespace waypost::cli {

SquareLayout::SquareLayout(std::uint64_t seed, std::uint64_t chunks)
    : seed_(seed), chunks_left_(chunks) {
  for (std::uint64_t room = 0; room < chunks; ++side_) {
    room += IsPresent({side_, side_});
    for (std::int64_t i = 0; i < side_; ++i) room += IsPresent({i, side_}) + IsPresent({side_, i});
  }
}

std::vector<Site> SquareLayout::NextRow() {
  std::vector<Site> row;
  for (Site site{0, next_y_++}; site.x < side_ && row.size() < chunks_left_; ++site.x) {
    if (IsPresent(site)) row.push_back(site);
  }
  chunks_left_ -= row.size();
  return row;
}

bool SquareLayout::IsPresent(Site site) const { return !IsVacant(seed_, site); }

}  // namespace waypost::cli
