#include "server/graph/z_order.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <vector>

namespace waypost {
namespace {

constexpr std::uint64_t kEvenBits = 0x5555555555555555;
// A run of keys is read on past this many that lie outside the box, before the box is split.
constexpr int kPatience = 16;

// Keeps the order of the numbers.
std::uint64_t SpreadBits(double value) {
  const auto bits = std::bit_cast<std::uint32_t>(
      static_cast<float>(std::clamp<double>(value, -FLT_MAX, FLT_MAX)) + 0.0F);
  std::uint64_t spread = bits >> 31 ? ~bits : bits | 1U << 31;
  for (int shift = 16; shift > 0; shift /= 2)
    spread = (spread | spread << shift) & UINT64_MAX / ((std::uint64_t{1} << shift) + 1);
  return spread;
}

}  // namespace

std::uint64_t ZOrder(const Position& position) {
  return SpreadBits(position[0]) | SpreadBits(position[1]) << 1;
}

void ScanBox(const NodeLookup& lookup, const Position& low, const Position& high,
             absl::FunctionRef<bool(NodeIndex)> visit) {
  struct Box {
    bool Holds(std::uint64_t key) const {
      return std::ranges::all_of(std::array{kEvenBits, ~kEvenBits}, [&](std::uint64_t axis) {
        return (first & axis) <= (key & axis) && (key & axis) <= (last & axis);
      });
    }

    std::uint64_t first;
    std::uint64_t last;
  };
  std::uint64_t unread = 0;
  for (std::vector<Box> stack = {{ZOrder(low), ZOrder(high)}}; !stack.empty();) {
    const Box box = stack.back();
    stack.pop_back();
    int misses = 0;
    bool continues = true;
    if (unread > box.last) continue;
    lookup.Scan(std::max(box.first, unread), [&](const NodeLookup::Entry& entry) {
      if (entry.key > box.last) return false;
      if (box.Holds(entry.key)) {
        continues = visit(entry.node);
      } else {
        ++misses;
      }
      unread = entry.key;
      return continues && misses < kPatience;
    });
    if (!continues) return;
    if (misses < kPatience) continue;
    const std::uint64_t bit = std::bit_floor(box.first ^ box.last);
    const std::uint64_t below = (bit & kEvenBits ? kEvenBits : ~kEvenBits) & (bit - 1);
    stack.push_back({(box.first | bit) & ~below, box.last});
    stack.push_back({box.first, (box.last & ~bit) | below});
  }
}

}  // namespace waypost
