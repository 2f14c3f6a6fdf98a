#include "cli/formats/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>
#include <utility>

#include "absl/strings/str_cat.h"

namespace waypost::cli {

OutputFile::OutputFile(std::filesystem::path path)
    : path_(std::move(path)),
      temporary_path_(path_.parent_path() /
                      absl::StrCat(".waypost-", std::random_device()(), ".tmp")) {
  struct stat old = {};
  const bool exists = stat(path_.c_str(), &old) == 0;
  if (exists && S_ISDIR(old.st_mode)) {
    Fail(EISDIR);
    return;
  }
  // A private file stays private when it is replaced.
  descriptor_ = open(temporary_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                     exists ? old.st_mode & 0666 : 0666);
  if (descriptor_ < 0) Fail(errno);
}

OutputFile::~OutputFile() {
  if (descriptor_ < 0) return;
  close(descriptor_);
  unlink(temporary_path_.c_str());
}

const absl::Status& OutputFile::Sync() {
  Flush();
  if (status_.ok() && fsync(descriptor_) != 0) Fail(errno);
  return status_;
}

const absl::Status& OutputFile::Commit() {
  if (Sync().ok() && std::rename(temporary_path_.c_str(), path_.c_str()) != 0) Fail(errno);
  return status_;
}

void OutputFile::Append(double number) {
  char digits[330];  // The longest double takes 327.
  const char* end = std::to_chars(digits, std::end(digits), number, std::chars_format::fixed).ptr;
  buffer_.append(digits, end - digits);
}

void OutputFile::Flush() {
  for (std::string_view rest = buffer_; status_.ok() && !rest.empty();) {
    const ssize_t written = write(descriptor_, rest.data(), rest.size());
    if (written >= 0) {
      rest.remove_prefix(written);
    } else if (errno != EINTR) {
      Fail(errno);
    }
  }
  buffer_.clear();
}

void OutputFile::Fail(int error_number) {
  status_ = absl::ErrnoToStatus(error_number, absl::StrCat("cannot write ", path_.string()));
}

}  // namespace waypost::cli
