// Several arrays in one shared allocation.

#ifndef WAYPOST_SERVER_INDEX_SLAB_H_
#define WAYPOST_SERVER_INDEX_SLAB_H_

#include <cstddef>
#include <cstring>
#include <memory>

namespace waypost {

// Asks a Slab for `size` elements, to be pointed at by `data`.
template <typename T>
struct Carve {
  T*& data;
  std::size_t size;
};
template <typename T>
Carve(T*&, std::size_t) -> Carve<T>;

// Owns uninitialized arrays that lie end to end, so that a query which misses the cache on one
// finds the others close by. Copies share the memory.
class Slab {
 public:
  Slab() = default;

  // List the arrays by falling alignment.
  template <typename... T>
  explicit Slab(Carve<T>... arrays)
      : bytes_(((arrays.size * sizeof(T)) + ...)),
        memory_(static_cast<std::byte*>(operator new(bytes_)),
                [](std::byte* memory) { operator delete(memory); }) {
    std::byte* next = memory_.get();
    ((arrays.data = reinterpret_cast<T*>(next), next += arrays.size * sizeof(T)), ...);
  }

  std::size_t bytes() const { return bytes_; }

  Slab Clone() const {
    std::byte* memory = nullptr;
    Slab clone(Carve{memory, bytes_});
    std::memcpy(memory, memory_.get(), bytes_);
    return clone;
  }

  // Takes an array of the slab that this one was cloned from.
  template <typename T>
  T* Counterpart(const Slab& original, T* array) const {
    const std::ptrdiff_t offset = reinterpret_cast<std::byte*>(array) - original.memory_.get();
    return reinterpret_cast<T*>(memory_.get() + offset);
  }

 private:
  std::size_t bytes_ = 0;
  std::shared_ptr<std::byte> memory_;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_INDEX_SLAB_H_
