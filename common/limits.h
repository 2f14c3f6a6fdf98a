// The limits that both the server and the CLI check. docs/limits.md lists every limit.

#ifndef WAYPOST_COMMON_LIMITS_H_
#define WAYPOST_COMMON_LIMITS_H_

#include <cstddef>
#include <cstdint>

namespace waypost {

inline constexpr std::size_t kMaxGraphNameBytes = 200;
inline constexpr std::size_t kMaxNodeNameBytes = 1024;
inline constexpr std::size_t kMaxTagBytes = 64;
inline constexpr int kMaxBatchSize = 10'000;
inline constexpr int kMaxChunkSize = 256;
inline constexpr std::uint32_t kMaxGridSide = 16'384;
inline constexpr std::uint32_t kMaxGridFloors = 1024;

}  // namespace waypost

#endif  // WAYPOST_COMMON_LIMITS_H_
