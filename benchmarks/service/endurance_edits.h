// An endless series of random edits, under which a graph keeps its size and its shape.

#ifndef WAYPOST_BENCHMARKS_SERVICE_ENDURANCE_EDITS_H_
#define WAYPOST_BENCHMARKS_SERVICE_ENDURANCE_EDITS_H_

#include <cstdint>
#include <deque>
#include <random>
#include <vector>

#include "benchmarks/service/endurance_model.h"

namespace waypost::benchmark {

// Returns the id of a random site that no edit removes by itself, so that asking about it is never
// an error. Its chunk may be gone, or its tile may be a wall.
std::uint64_t LastingNode(const Sample& sample, std::mt19937_64& random);

// Damages a graph in random places, and mends the oldest damage once there is enough of it.
class RandomEdits {
 public:
  // `sample` must outlive this.
  RandomEdits(const Sample& sample, std::uint64_t seed)
      : sample_(sample), original_(sample), random_(seed) {}

  // Returns at least one change, for the graph as `model` has it. No cost is negative.
  std::vector<v1::Change> Next(const Model& model);

 private:
  // These may find nothing to change.
  std::vector<v1::Change> Damage(std::size_t index, const Model& model);
  std::vector<v1::Change> Mend(const Site& site, const Model& model) const;

  const Sample& sample_;
  const Model original_;
  std::mt19937_64 random_;
  std::deque<std::size_t> damaged_;  // Indices of sites, the oldest first.
};

}  // namespace waypost::benchmark

#endif  // WAYPOST_BENCHMARKS_SERVICE_ENDURANCE_EDITS_H_
