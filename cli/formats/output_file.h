// Writes a file that appears whole or not at all.

#ifndef WAYPOST_CLI_FORMATS_OUTPUT_FILE_H_
#define WAYPOST_CLI_FORMATS_OUTPUT_FILE_H_

#include <charconv>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace waypost::cli {

// Text goes to a temporary file beside the destination, which is removed unless it is committed.
// After a failure, every call returns that failure.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  // Appends text and numbers. A double takes the fewest digits that read back as the same value,
  // and no exponent, which DOT and most DIMACS readers lack.
  template <typename... Parts>
  const absl::Status& Write(const Parts&... parts) {
    (Append(parts), ...);
    if (buffer_.size() >= kBufferBytes) Flush();
    return status_;
  }

  // Puts everything written on disk, still under the temporary name.
  const absl::Status& Sync();
  // Syncs, and replaces the destination. Call it once, last.
  const absl::Status& Commit();

  const absl::Status& status() const { return status_; }
  const std::filesystem::path& path() const { return path_; }

 private:
  static constexpr std::size_t kBufferBytes = 1 << 20;

  void Append(std::string_view text) { buffer_ += text; }
  void Append(double number);
  void Append(std::integral auto number) {
    char digits[20];
    buffer_.append(digits, std::to_chars(digits, std::end(digits), number).ptr - digits);
  }
  void Flush();
  void Fail(int error_number);

  std::filesystem::path path_;
  std::filesystem::path temporary_path_;
  int descriptor_ = -1;
  std::string buffer_;
  absl::Status status_;
};

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_FORMATS_OUTPUT_FILE_H_
