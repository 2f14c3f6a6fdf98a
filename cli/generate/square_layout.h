// Which chunks a square city has.

#ifndef WAYPOST_CLI_GENERATE_SQUARE_LAYOUT_H_
#define WAYPOST_CLI_GENERATE_SQUARE_LAYOUT_H_

#include <cstdint>
#include <vector>

#include "cli/generate/site.h"

namespace waypost::cli {

// One site in ten is vacant, as the seed decides. The city takes the smallest square with a corner
// at (0, 0) that has room for it, and fills that row by row until it has exactly `chunks` chunks.
class SquareLayout {
 public:
  // O(chunks) time.
  SquareLayout(std::uint64_t seed, std::uint64_t chunks);

  bool done() const { return chunks_left_ == 0; }

  // Returns the sites of the next row, from west to east. Rows go from south to north.
  std::vector<Site> NextRow();

 private:
  bool IsPresent(Site site) const;

  std::uint64_t seed_;
  std::uint64_t chunks_left_;
  std::int64_t side_ = 0;
  std::int64_t next_y_ = 0;
};

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_GENERATE_SQUARE_LAYOUT_H_
