// Streams a text file line by line, and says where in it an error lies.

#ifndef WAYPOST_CLI_FORMATS_INPUT_FILE_H_
#define WAYPOST_CLI_FORMATS_INPUT_FILE_H_

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace waypost::cli {

// A file that cannot be read seems to end early, and Locate then reports why.
class InputFile {
 public:
  // The path "-" is standard input. `progress` is called with the size of each block that is read.
  InputFile(std::filesystem::path path, std::function<void(std::uint64_t)> progress);

  // Returns the next line with its LF, CRLF or CR, valid until the next call, or nothing at the
  // end. A line over a mebibyte comes in pieces. A byte-order mark is dropped.
  std::string_view ReadLine();

  // The line that errors blame, from 1: the one last read, unless it was set since.
  std::uint32_t line() const { return line_; }
  void set_line(std::uint32_t line) { line_ = line; }

  // Returns the failure to read the file if there was one, or else `status` with "FILE:LINE: "
  // before its message.
  absl::Status Locate(const absl::Status& status) const;

  const std::filesystem::path& path() const { return path_; }
  const std::function<void(std::uint64_t)>& progress() const { return progress_; }

 private:
  // Moves the unread text to the front of the buffer, and fills the rest.
  void Refill();
  absl::Status AtLine(const absl::Status& status) const;

  std::filesystem::path path_;
  std::function<void(std::uint64_t)> progress_;
  std::ifstream file_;
  std::istream stream_{nullptr};  // Reads `file_`, or standard input.
  std::string buffer_;
  std::string_view unread_;
  std::uint32_t line_ = 1;
  bool line_ended_ = false;
  absl::Status failure_;
};

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_FORMATS_INPUT_FILE_H_
