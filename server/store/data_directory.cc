#include "server/store/data_directory.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "common/status_macros.h"

namespace waypost {
namespace {

absl::Status Failure(const char* action) { return absl::ErrnoToStatus(errno, action); }

absl::Status Sync(const std::filesystem::path& directory) {
  const int descriptor = open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return Failure("cannot open a directory to sync it");
  const absl::Cleanup closer = [&] { close(descriptor); };
  return fsync(descriptor) == 0 ? absl::OkStatus() : Failure("cannot sync a directory");
}

// Durably makes whatever is missing of an absolute path.
absl::Status MakeDirectories(const std::filesystem::path& path) {
  std::filesystem::path made;
  for (const std::filesystem::path& name : path) {
    made /= name;
    if (access(made.c_str(), F_OK) == 0) continue;
    if (mkdir(made.c_str(), 0700) != 0 && errno != EEXIST) {
      return Failure("cannot make the directory");
    }
    RETURN_IF_ERROR(Sync(made.parent_path()));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<DataDirectory>> DataDirectory::Lock(const std::string& path) {
  std::error_code error;
  const std::filesystem::path absolute = std::filesystem::absolute(path, error);
  if (error) return absl::ErrnoToStatus(error.value(), "cannot find the directory");
  RETURN_IF_ERROR(MakeDirectories(absolute));
  const int descriptor = open(absolute.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return Failure("cannot open the directory");
  std::unique_ptr<DataDirectory> directory(new DataDirectory(absolute, descriptor));
  if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) return directory;
  if (errno != EWOULDBLOCK) return Failure("cannot lock the directory");
  return absl::FailedPreconditionError("the store is held by another server");
}

DataDirectory::~DataDirectory() { close(descriptor_); }

bool DataDirectory::Has(const std::string& name) const {
  // A dangling link counts, and so does a file that we may not look at.
  struct stat unused{};
  return lstat(Path(name).c_str(), &unused) == 0 || errno != ENOENT;
}

std::uintmax_t DataDirectory::FreeBytes() const {
  std::error_code ignored;
  return std::filesystem::space(path_, ignored).available;
}

absl::Status DataDirectory::Create(const std::string& name,
                                   absl::FunctionRef<absl::Status(const std::string&)> fill) const {
  const std::string draft = Path(name + ".new");
  const int descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  if (descriptor < 0) return Failure("cannot make a file");
  close(descriptor);
  RETURN_IF_ERROR(fill(draft));
  if (std::rename(draft.c_str(), Path(name).c_str()) != 0) return Failure("cannot rename a file");
  return Sync(path_);
}

}  // namespace waypost
