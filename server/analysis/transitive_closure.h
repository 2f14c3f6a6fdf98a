// Which vertex reaches which, as rows of bits.

#ifndef WAYPOST_SERVER_ANALYSIS_TRANSITIVE_CLOSURE_H_
#define WAYPOST_SERVER_ANALYSIS_TRANSITIVE_CLOSURE_H_

#include <cstdint>
#include <span>
#include <vector>

#include "server/analysis/components.h"

namespace waypost {

class TransitiveClosure {
 public:
  // O(n m / 64) at worst.
  static absl::StatusOr<TransitiveClosure> Build(const Digraph& condensation,
                                                 const Components& strong,
                                                 const Deadline& deadline);

  // Bit j % 8 of byte j / 8 says whether `from` reaches vertex j, as it does itself.
  std::span<const std::uint8_t> Row(Vertex from) const {
    return {&bits_[labels_[from] * row_bytes_], row_bytes_};
  }

  std::size_t size() const { return labels_.size(); }
  std::size_t bytes() const { return BytesOf(labels_, bits_); }

 private:
  explicit TransitiveClosure(const Components& strong)
      : labels_(strong.labels), row_bytes_((labels_.size() + 7) / 8) {}

  std::vector<std::uint32_t> labels_;
  std::size_t row_bytes_;
  std::vector<std::uint8_t> bits_;  // A row for each component.
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_ANALYSIS_TRANSITIVE_CLOSURE_H_
