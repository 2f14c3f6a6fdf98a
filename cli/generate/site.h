// Places on the city's endless grid of chunks, and the random numbers that belong to each.

#ifndef WAYPOST_CLI_GENERATE_SITE_H_
#define WAYPOST_CLI_GENERATE_SITE_H_

#include <cstdint>
#include <initializer_list>

namespace waypost::cli {

// A chunk's coordinates.
struct Site {
  std::int64_t x = 0;
  std::int64_t y = 0;
};

// SplitMix64, started from a hash of its arguments. Unlike the distributions of <random>, it draws
// the same numbers under every standard library.
class SiteRandom {
 public:
  // What the numbers decide. Each topic has a sequence of its own.
  enum class Topic { kPresence, kChunk, kWestBorder, kSouthBorder, kPotential, kTeleporters };

  SiteRandom(std::uint64_t seed, Site site, Topic topic) : state_(seed) {
    for (const std::int64_t part : {site.x, site.y, static_cast<std::int64_t>(topic)}) {
      state_ = Next() ^ static_cast<std::uint64_t>(part);
    }
  }

  // Returns a number in [0, bound).
  std::uint32_t Below(std::uint32_t bound) { return ((Next() >> 32) * bound) >> 32; }

  // Returns true one time in `n`.
  bool OneIn(std::uint32_t n) { return Below(n) == 0; }

 private:
  std::uint64_t Next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  std::uint64_t state_;
};

// One site in ten is left out of the city.
inline bool IsVacant(std::uint64_t seed, Site site) {
  return SiteRandom(seed, site, SiteRandom::Topic::kPresence).OneIn(10);
}

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_GENERATE_SITE_H_
