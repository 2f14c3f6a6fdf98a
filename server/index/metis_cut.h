// Separators from edges alone.

#ifndef WAYPOST_SERVER_INDEX_METIS_CUT_H_
#define WAYPOST_SERVER_INDEX_METIS_CUT_H_

#include <optional>
#include <vector>

#include "server/index/part.h"

namespace waypost {

// Returns METIS's separator, or nullopt if the part plainly has no small one. Deterministic,
// and thread-safe. It cannot be interrupted.
std::optional<std::vector<Side>> CutWithMetis(Part& part);

}  // namespace waypost

#endif  // WAYPOST_SERVER_INDEX_METIS_CUT_H_
