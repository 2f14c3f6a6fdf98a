// Which chunks a band-shaped city has.

#ifndef WAYPOST_CLI_GENERATE_BAND_LAYOUT_H_
#define WAYPOST_CLI_GENERATE_BAND_LAYOUT_H_

#include <cstdint>
#include <vector>

#include "cli/generate/site.h"

namespace waypost::cli {

inline constexpr std::uint64_t kFullBandChunks = 380'075;
inline constexpr Site kFullBandEnd = {1217, 3954};

// A strip of about 96 chunks a row, around an avenue: an unbroken line of chunks that winds north
// from (0, 0), the same for every seed. Off the avenue, one site in ten is vacant. A band of
// kFullBandChunks ends with the row of kFullBandEnd, which is on the avenue. A smaller one stops
// short, and a larger one goes on.
class BandLayout {
 public:
  BandLayout(std::uint64_t seed, std::uint64_t chunks) : seed_(seed), chunks_left_(chunks) {}

  // Requires that `site.y` is not negative.
  static bool OnAvenue(Site site);

  bool done() const { return chunks_left_ == 0; }

  // Returns the sites of the next row, from west to east. Rows go from south to north.
  std::vector<Site> NextRow();

 private:
  std::uint64_t seed_;
  std::uint64_t chunks_left_;
  std::int64_t next_y_ = 0;
};

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_GENERATE_BAND_LAYOUT_H_
