#include "cli/output/console.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "common/json_writer.h"

namespace waypost::cli {
namespace {

constexpr char kEraseLine[] = "\r\x1b[K";

absl::Status OutputStatus() {
  if (std::ferror(stdout) == 0) return absl::OkStatus();
  return absl::ErrnoToStatus(errno == 0 ? EIO : errno, "cannot write to standard output");
}

}  // namespace

Console::Console() {
  if (isatty(STDERR_FILENO) != 0) painter_ = std::thread(&Console::DrawProgressUntilClosed, this);
}

Console::~Console() {
  closed_.Notify();
  if (painter_.joinable()) painter_.join();
  HideProgress();
}

absl::Status Console::PrintLine(std::string_view text) {
  // Output in a pipe may well end up on the same terminal.
  HideProgress();
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fputc('\n', stdout);
  return OutputStatus();
}

absl::Status Console::PrintJson(const google::protobuf::Message& message) {
  HideProgress();
  WriteJson(message,
            [](std::string_view piece) { std::fwrite(piece.data(), 1, piece.size(), stdout); });
  return PrintLine("");
}

absl::Status Console::Flush() {
  std::fflush(stdout);
  return OutputStatus();
}

void Console::PrintNote(const std::string& text) {
  HideProgress();
  absl::FPrintF(stderr, "waypost: %s\n", text);
}

void Console::ShowProgress(std::string_view stage, std::uint64_t done, std::uint64_t total) {
  if (!painter_.joinable()) return;
  const std::lock_guard lock(mutex_);
  stage_ = stage;
  done_ = done;
  total_ = total;
}

void Console::HideProgress() {
  const std::lock_guard lock(mutex_);
  stage_.clear();
  if (std::exchange(drawn_, false)) std::fputs(kEraseLine, stderr);
}

void Console::DrawProgressUntilClosed() {
  const absl::Time start = absl::Now();
  while (!closed_.WaitForNotificationWithTimeout(absl::Milliseconds(250))) {
    const std::lock_guard lock(mutex_);
    if (stage_.empty()) continue;
    std::string amount;
    if (done_ > 0) amount = absl::StrCat(": ", done_);
    if (total_ > 0) {
      const std::uint64_t percent = 100 * std::min(done_, total_) / total_;
      amount = absl::StrFormat(" [%-25s] %d%%", std::string(percent / 4, '#'), percent);
    }
    absl::FPrintF(stderr, "%s%s%s (%d s)", kEraseLine, stage_, amount,
                  absl::ToInt64Seconds(absl::Now() - start));
    drawn_ = true;
  }
}

}  // namespace waypost::cli
