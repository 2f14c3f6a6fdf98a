// Early returns for absl::Status, which Debian's Abseil does not provide.

#ifndef WAYPOST_COMMON_STATUS_MACROS_H_
#define WAYPOST_COMMON_STATUS_MACROS_H_

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

// Returns the status of `expression` from the enclosing function, unless it is OK.
#define RETURN_IF_ERROR(expression)                                         \
  do {                                                                      \
    if (absl::Status status_ = (expression); !status_.ok()) return status_; \
  } while (false)

// Moves the value of a StatusOr into `target`, or returns its status.
#define ASSIGN_OR_RETURN(target, expression) \
  WAYPOST_ASSIGN_OR_RETURN(WAYPOST_JOIN(result_, __LINE__), target, expression)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations.
#define WAYPOST_ASSIGN_OR_RETURN(result, target, expression) \
  auto result = (expression);                                \
  if (!result.ok()) return std::move(result).status();       \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define WAYPOST_JOIN(a, b) WAYPOST_JOIN_EXPANDED(a, b)
#define WAYPOST_JOIN_EXPANDED(a, b) a##b

namespace waypost {

// Returns `status` with `place` in front of its message, to say where in a request the fault lies.
template <typename... Pieces>
absl::Status At(const absl::Status& status, const Pieces&... place) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(place..., status.message())};
}

}  // namespace waypost

#endif  // WAYPOST_COMMON_STATUS_MACROS_H_
