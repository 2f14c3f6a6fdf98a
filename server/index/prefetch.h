// Starts loading memory that will soon be read.

#ifndef WAYPOST_SERVER_INDEX_PREFETCH_H_
#define WAYPOST_SERVER_INDEX_PREFETCH_H_

#include <cstddef>
#include <cstdint>

namespace waypost {

template <typename T>
[[gnu::always_inline]] inline void Prefetch(const T* first, std::size_t count) {
  constexpr std::size_t kLine = 64;
  const auto* bytes = reinterpret_cast<const std::byte*>(first);
  for (std::size_t i = 0; i < count * sizeof(T); i += kLine) __builtin_prefetch(bytes + i);
  if (count * sizeof(T) > alignof(T)) __builtin_prefetch(bytes + count * sizeof(T) - 1);
}

}  // namespace waypost

#endif  // WAYPOST_SERVER_INDEX_PREFETCH_H_
