#include "benchmarks/service/endurance_memory.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <system_error>

#include "absl/strings/str_format.h"

namespace waypost::benchmark {
namespace {

int CountEntries(const std::string& directory) {
  std::error_code error;
  int count = 0;
  for (std::filesystem::directory_iterator entry(directory, error), end; !error && entry != end;
       entry.increment(error)) {
    ++count;
  }
  return count;
}

}  // namespace

Usage UsageOf(pid_t pid) {
  const std::string directory = "/proc/" + std::to_string(pid);
  double total_pages = 0;
  double resident_pages = 0;
  std::ifstream(directory + "/statm") >> total_pages >> resident_pages;
  return {resident_pages * getpagesize() / 1e6, 1.0 * CountEntries(directory + "/task"),
          1.0 * CountEntries(directory + "/fd")};
}

Usage MeanUsage(std::span<const Usage> readings) {
  Usage mean;
  for (const Usage& reading : readings) {
    mean.megabytes += reading.megabytes / readings.size();
    mean.threads += reading.threads / readings.size();
    mean.files += reading.files / readings.size();
  }
  return mean;
}

absl::Status CheckLevel(std::span<const Usage> readings) {
  const std::size_t third = readings.size() / 3;
  const Usage middle = MeanUsage(readings.last(2 * third).first(third));
  const Usage last = MeanUsage(readings.last(third));
  absl::PrintF(
      "\nFrom the middle third to the last: %.1f to %.1f MB, %.1f to %.1f threads, %.1f to %.1f "
      "files\n",
      middle.megabytes, last.megabytes, middle.threads, last.threads, middle.files, last.files);
  const bool level = last.megabytes < 1.03 * middle.megabytes &&
                     last.threads < middle.threads + 4 && last.files < middle.files + 4;
  return level ? absl::OkStatus() : absl::ResourceExhaustedError("the server did not level off");
}

}  // namespace waypost::benchmark
