// Reads a batch of changes from JSON. docs/files.md describes the form.

#ifndef WAYPOST_CLI_FORMATS_EDIT_FILE_H_
#define WAYPOST_CLI_FORMATS_EDIT_FILE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "waypost/v1/graph_service.pb.h"

namespace waypost::cli {

struct EditFile {
  // Returns `refusal`, with "FILE:LINE: " before it if it begins by naming one of the changes.
  absl::Status Locate(const absl::Status& refusal) const;

  std::string name;
  std::vector<v1::Change> changes;   // At least one.
  std::vector<std::uint32_t> lines;  // Where each change begins.
};

// `path` may be "-", for standard input. A bad file is INVALID_ARGUMENT, as
// "FILE:LINE: changes[2].set_edge.cost: cause". Whether a change makes sense is the server's to
// say.
absl::StatusOr<EditFile> ReadEditFile(const std::string& path);

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_FORMATS_EDIT_FILE_H_
