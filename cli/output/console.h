// Standard output, and a line of progress on standard error.

#ifndef WAYPOST_CLI_OUTPUT_CONSOLE_H_
#define WAYPOST_CLI_OUTPUT_CONSOLE_H_

#include <unistd.h>

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "absl/status/status.h"
#include "absl/synchronization/notification.h"
#include "google/protobuf/message.h"

namespace waypost::cli {

// Use it from one thread.
class Console {
 public:
  Console();
  ~Console();  // Erases the progress line.

  // Whether a person, rather than a file or a program, is reading standard output.
  bool interactive() const { return interactive_; }

  // Writes `text` and a newline, through a buffer. A failed write shows here or in Flush().
  absl::Status PrintLine(std::string_view text);
  // The same for a message as JSON, which it never holds whole.
  absl::Status PrintJson(const google::protobuf::Message& message);
  absl::Status Flush();

  // Writes a remark, which is no part of the output, to standard error.
  void PrintNote(const std::string& text);

  // Says what is going on, until the next call or line of output. It appears only on a terminal,
  // and only if the work lasts. `total` is 0 if unknown.
  void ShowProgress(std::string_view stage, std::uint64_t done = 0, std::uint64_t total = 0);

 private:
  void DrawProgressUntilClosed();
  void HideProgress();

  const bool interactive_ = isatty(STDOUT_FILENO) != 0;
  absl::Notification closed_;
  std::thread painter_;  // Runs only if standard error is a terminal.

  std::mutex mutex_;   // Guards the rest, and the progress line itself.
  std::string stage_;  // Empty while there is nothing to show.
  std::uint64_t done_ = 0;
  std::uint64_t total_ = 0;
  bool drawn_ = false;
};

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_OUTPUT_CONSOLE_H_
