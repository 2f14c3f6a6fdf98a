// Runs RapidJSON's streaming parser over a file, and passes on what it finds.

#ifndef WAYPOST_CLI_FORMATS_JSON_PARSER_H_
#define WAYPOST_CLI_FORMATS_JSON_PARSER_H_

#include "absl/status/status.h"
#include "cli/formats/input_file.h"
#include "common/json_visitor.h"  // IWYU pragma: export

namespace waypost::cli {

// Stops at the first error, the visitor's included. Allows comments and trailing commas, and at
// most 64 levels of nesting.
absl::Status ParseJson(InputFile& input, JsonVisitor& visitor);

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_FORMATS_JSON_PARSER_H_
