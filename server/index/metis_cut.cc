#include "server/index/metis_cut.h"

#include <metis.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <type_traits>

namespace waypost {
namespace {

// The C library's generator, with one state for each thread.
struct ThreadRandomState {
  ThreadRandomState() { initstate_r(1, buffer.data(), buffer.size(), &data); }

  alignas(std::int32_t) std::array<char, 128> buffer{};
  random_data data{};
};
thread_local ThreadRandomState thread_random_state;

using Member = Part::Member;
static_assert(std::is_same_v<Member, idx_t>);

// On a large graph with no small separator, METIS spends seconds and gigabytes to say so. This
// tells in linear time: grow regions from random seeds. On a map each touches about six others,
// whatever hubs it has, while in a tangle each touches most.
bool IsTangle(const Part& part) {
  constexpr Member kRegions = 1024;
  constexpr Member kMaxTouching = 48;
  if (part.size() < 16 * kRegions) return false;

  std::vector<std::int16_t> region(part.size(), -1);
  std::vector<Member> queue;
  std::minstd_rand random;
  while (queue.size() < kRegions) {
    const auto seed = static_cast<Member>(random() % part.size());
    if (region[seed] >= 0) continue;
    region[seed] = static_cast<std::int16_t>(queue.size());
    queue.push_back(seed);
  }
  std::vector<bool> touches(kRegions * kRegions);
  Member touching = 0;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const std::int16_t own = region[queue[next]];
    for (const Member neighbour : part.Neighbours(queue[next])) {
      if (region[neighbour] < 0) {
        region[neighbour] = own;
        queue.push_back(neighbour);
      } else if (auto seen = touches[own * kRegions + region[neighbour]]; !seen) {
        seen = true;
        if (++touching > kMaxTouching * kRegions) return true;
      }
    }
  }
  return false;
}

}  // namespace

std::optional<std::vector<Side>> CutWithMetis(Part& part) {
  if (IsTangle(part)) return std::nullopt;
  std::array<idx_t, METIS_NOPTIONS> options;
  METIS_SetDefaultOptions(options.data());
  idx_t size = part.size();
  idx_t separator_size = 0;
  std::vector<idx_t> labels(size);
  if (METIS_ComputeVertexSeparator(&size, part.first.data(), part.neighbours.data(), nullptr,
                                   options.data(), &separator_size, labels.data()) != METIS_OK) {
    return std::nullopt;
  }
  std::vector<Side> sides(size);
  std::ranges::transform(labels, sides.begin(),
                         [](idx_t label) { return static_cast<Side>(label); });
  return sides;
}

}  // namespace waypost

// METIS seeds with srand() at the start of each cut and then calls rand(). These replace the C
// library's, whose one state would make a cut depend on what other threads do meanwhile.
extern "C" [[gnu::visibility("default")]] void srand(unsigned seed) noexcept {
  srandom_r(seed, &waypost::thread_random_state.data);
}

extern "C" [[gnu::visibility("default")]] int rand() noexcept {
  std::int32_t value = 0;
  random_r(&waypost::thread_random_state.data, &value);
  return value;
}
