// The reader and the writer of each format, for graph_file.cc to choose from.

#ifndef WAYPOST_CLI_FORMATS_FORMATS_H_
#define WAYPOST_CLI_FORMATS_FORMATS_H_

#include <filesystem>
#include <memory>

#include "absl/status/status.h"
#include "cli/formats/graph_builder.h"
#include "cli/formats/graph_file.h"
#include "cli/formats/input_file.h"
#include "cli/formats/output_file.h"

namespace waypost::cli {

// Each reads all of `input` into `graph`. Errors name the file and the line.
absl::Status ReadDimacs(InputFile& input, GraphBuilder& graph);
absl::Status ReadTable(InputFile& input, GraphBuilder& graph);  // CSV and TSV alike.
absl::Status ReadDot(InputFile& input, GraphBuilder& graph);
absl::Status ReadJson(InputFile& input, GraphBuilder& graph);

using OutputFilePtr = std::unique_ptr<OutputFile>;

std::unique_ptr<GraphFileWriter> MakeDimacsWriter(OutputFilePtr file, const GraphShape& shape);
std::unique_ptr<GraphFileWriter> MakeCsvWriter(OutputFilePtr file, const GraphShape& shape);
std::unique_ptr<GraphFileWriter> MakeTsvWriter(OutputFilePtr file, const GraphShape& shape);
std::unique_ptr<GraphFileWriter> MakeDotWriter(OutputFilePtr file, const GraphShape& shape);
std::unique_ptr<GraphFileWriter> MakeJsonWriter(OutputFilePtr file, const GraphShape& shape);

// The .co file that lies beside `gr_path`, in any letter case, or the one to create there.
std::filesystem::path CoordinatesPath(const std::filesystem::path& gr_path);

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_FORMATS_FORMATS_H_
