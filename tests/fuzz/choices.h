// Turns a fuzzer's bytes into values that get past validation, and now and then into awkward ones.

#ifndef WAYPOST_TESTS_FUZZ_CHOICES_H_
#define WAYPOST_TESTS_FUZZ_CHOICES_H_

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <string>
#include <string_view>

#include "common/node_place.h"
#include "common/tile_place.h"

namespace waypost::fuzz {

enum class Kind { kGeneral, kGrid, kChunkWorld };

// Once the bytes run out they are all zero, which makes the plainest choice.
class Choices {
 public:
  explicit Choices(std::string_view bytes) : bytes_(bytes) {}

  bool empty() const { return bytes_.empty(); }

  // Requires a `limit` from 1 to 256.
  std::uint32_t Below(std::uint32_t limit) {
    if (bytes_.empty()) return 0;
    const unsigned char byte = bytes_.front();
    bytes_.remove_prefix(1);
    return byte % limit;
  }
  bool OneIn(std::uint32_t count) { return Below(count) == count - 1; }

  template <typename T>
  T Among(std::initializer_list<T> values) {
    return values.begin()[Below(values.size())];
  }

  std::uint64_t Integer(std::uint32_t usual_limit) {
    if (!OneIn(16)) return Below(usual_limit);
    return Among<std::uint64_t>({63, 64, 255, 256, 16'385, 65'536, (1 << 23) - 1, 1 << 23,
                                 INT32_MAX, 1U << 31, UINT32_MAX, 1ULL << 53, (1ULL << 53) + 1,
                                 INT64_MAX, 1ULL << 63, UINT64_MAX});
  }

  double Real() {
    if (!OneIn(4)) return 1 + Below(32) / 2.0;
    using Limits = std::numeric_limits<double>;
    return Among({0.0,
                  -0.0,
                  -1.0,
                  -2.5,
                  0.1,
                  1e-6,
                  1e-7,
                  300.0,
                  2e3,
                  1e6,
                  4e9,
                  9e9,
                  -9e9,
                  1e18,
                  1e154,
                  Limits::max(),
                  Limits::lowest(),
                  Limits::denorm_min(),
                  Limits::infinity(),
                  -Limits::infinity(),
                  Limits::quiet_NaN()});
  }

  // The id of a node that a small graph of this kind may have.
  std::uint64_t Id(Kind kind) {
    if (kind == Kind::kGeneral || OneIn(32)) return Integer(128);
    if (kind == Kind::kGrid) return TilePlace{Below(36), Below(12), Below(2)}.id();
    const auto below = [&](int limit) { return static_cast<std::int32_t>(Below(limit)); };
    return NodePlace{below(3), below(2), below(3), below(3)}.id();
  }

  // A tag, or the name of a node or a profile.
  std::string Word() {
    if (!OneIn(16)) return Among({"mud", "door", "~"});
    return Among<std::string>({"", ".", "7", "1,1", "1,1,1", "0,0:1,1", "-1,0:999,0", "a b",
                               "\x1b[2J", "é", std::string(65, 'x'), std::string(1025, 'x')});
  }

  std::string Symbols(std::size_t count) {
    std::string symbols;
    while (symbols.size() < count) symbols += Among({'.', '@', '~', '.', '@', '~', '.', ' '});
    return symbols;
  }

 private:
  std::string_view bytes_;
};

}  // namespace waypost::fuzz

#endif  // WAYPOST_TESTS_FUZZ_CHOICES_H_
