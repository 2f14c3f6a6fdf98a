#include "server/index/strip_cut.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace waypost {
namespace {

using Member = Part::Member;

// The strip holds this share of the nodes, but at most kStripBreadth * sqrt(n) of them. A broader
// strip finds a smaller separator and takes longer.
constexpr double kStripShare = 0.4;
constexpr double kStripBreadth = 80;

struct Strip {
  std::size_t axis = 0;
  float low = 0;
  float high = 0;
};

Strip ChooseStrip(const Part& part) {
  const std::size_t count = std::min(part.size(), 64 + part.size() / 64);
  std::vector<Part::Point> sample(count);
  for (std::size_t i = 0; i < count; ++i) sample[i] = part.points[i * part.size() / count];

  // The spread about the mean, unlike the extent, is not ruled by one stray node.
  Strip strip;
  double widest = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    double mean = 0;
    double spread = 0;
    for (const Part::Point& point : sample) mean += point[axis];
    mean /= count;
    for (const Part::Point& point : sample) spread += std::abs(point[axis] - mean);
    if (spread > widest) strip.axis = axis;
    widest = std::max(widest, spread);
  }
  const auto quantile = [&](double share) {
    const auto nth = sample.begin() + static_cast<std::ptrdiff_t>(share * count);
    std::ranges::nth_element(sample, nth, {}, [&](const auto& point) { return point[strip.axis]; });
    return (*nth)[strip.axis];
  };
  const double share = std::min(kStripShare, kStripBreadth / std::sqrt(part.size()));
  strip.low = quantile(0.5 - share / 2);
  strip.high = quantile(0.5 + share / 2);
  return strip;
}

// Paths that share no node, from the left of the strip to its right. Think of each node as an
// entrance and an exit joined by a pipe that one path fills.
class DisjointPaths {
 public:
  DisjointPaths(Part& part, const Strip& strip) : part_(part), states_(part.size()) {
    const auto key = [&](Member member) { return part.points[member][strip.axis]; };
    for (Member m = 0; m < part.size(); ++m) {
      states_[m].zone = key(m) < strip.low    ? Side::kLeft
                        : key(m) > strip.high ? Side::kRight
                                              : Side::kSeparator;
    }
    for (Member m = 0; m < part.size(); ++m) {
      if (states_[m].zone == Side::kRight) continue;
      const auto is_ahead = [&](Member other) { return states_[other].zone != Side::kLeft; };
      if (!is_ahead(m)) {
        if (std::ranges::none_of(part.Neighbours(m), is_ahead)) continue;
        sources_.push_back(m);
      }
      // Trying the neighbour farthest ahead first steers the search straight across.
      std::ranges::sort(part.neighbours.begin() + part.first[m],
                        part.neighbours.begin() + part.first[m + 1], std::greater(), key);
    }
  }

  // Adds as many paths as one search of the strip finds, and returns how many.
  std::size_t AddPaths() {
    ++pass_;
    return std::ranges::count_if(sources_, [&](Member source) { return AddPathFrom(source); });
  }

  // Requires that the last AddPaths found none. The cut lies where that search got stuck.
  std::vector<Side> Cut() const {
    std::vector<Side> sides(states_.size());
    for (std::size_t m = 0; m < states_.size(); ++m) {
      const State& state = states_[m];
      sides[m] = state.exited == pass_       ? Side::kLeft
                 : state.entered == pass_    ? Side::kSeparator
                 : state.zone == Side::kLeft ? Side::kLeft
                                             : Side::kRight;
    }
    return sides;
  }

 private:
  static constexpr Member kUnused = -1;
  static constexpr Member kStart = -2;

  struct State {
    Member before = kUnused;    // The node before this one on its path.
    std::uint16_t entered = 0;  // The last pass to reach its entrance.
    std::uint16_t exited = 0;
    Side zone = Side::kSeparator;
  };
  struct Step {
    Member entrance;
    Member exit;
    Member next;  // The next of the exit's neighbours to try.
  };

  // The only way on from a full entrance is backwards, to the exit of the node that feeds it.
  // Returns true on reaching the right of the strip.
  bool Enter(Member member) {
    State& state = states_[member];
    if (state.entered == pass_) return false;
    state.entered = pass_;
    if (state.before == kStart) return false;
    const Member exit = state.before == kUnused ? member : state.before;
    states_[exit].exited = pass_;
    stack_.push_back({member, exit, part_.first[exit]});
    return states_[exit].zone == Side::kRight;
  }

  bool AddPathFrom(Member source) {
    stack_.clear();
    for (bool through = Enter(source); !through;) {
      if (stack_.empty()) return false;
      Step& step = stack_.back();
      const Member end = part_.first[step.exit + 1];
      if (step.next > end) {
        stack_.pop_back();
        continue;
      }
      // After the neighbours comes the node's own entrance, which empties its pipe.
      const Member next = step.next < end ? part_.neighbours[step.next] : step.exit;
      ++step.next;
      through = states_[next].zone != Side::kLeft && Enter(next);
    }
    Member before = kStart;
    for (const Step& step : stack_) {
      states_[step.entrance].before = step.entrance == before ? kUnused : before;
      before = step.exit;
    }
    return true;
  }

  const Part& part_;
  std::vector<State> states_;
  std::vector<Member> sources_;
  std::vector<Step> stack_;
  std::uint16_t pass_ = 0;  // Each pass but the last adds a path, and limits are in the thousands.
};

}  // namespace

std::optional<std::vector<Side>> CutAcrossStrip(Part& part, std::size_t limit) {
  DisjointPaths paths(part, ChooseStrip(part));
  for (std::size_t count = 0; count <= limit;) {
    const std::size_t added = paths.AddPaths();
    if (added == 0) return paths.Cut();
    count += added;
  }
  return std::nullopt;
}

}  // namespace waypost
