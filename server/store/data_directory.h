// A directory that one server at a time may use.

#ifndef WAYPOST_SERVER_STORE_DATA_DIRECTORY_H_
#define WAYPOST_SERVER_STORE_DATA_DIRECTORY_H_

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace waypost {

class DataDirectory {
 public:
  // Makes the directory, for its owner alone, if it is missing. The lock lasts as long as the
  // result or the process, and leaves no file. FAILED_PRECONDITION if another has it.
  static absl::StatusOr<std::unique_ptr<DataDirectory>> Lock(const std::string& path);

  DataDirectory(const DataDirectory&) = delete;
  DataDirectory& operator=(const DataDirectory&) = delete;
  ~DataDirectory();

  // The path is absolute, so SQLite never takes it for a URI.
  std::string Path(const std::string& name) const { return path_ + "/" + name; }
  bool Has(const std::string& name) const;

  // The room on its disk, or the largest number if that is unknown.
  std::uintmax_t FreeBytes() const;

  // Makes a file that appears whole or not at all, even across a crash. `fill` gets the path of an
  // empty file, which it must write and sync.
  absl::Status Create(const std::string& name,
                      absl::FunctionRef<absl::Status(const std::string&)> fill) const;

 private:
  DataDirectory(std::string path, int descriptor)
      : path_(std::move(path)), descriptor_(descriptor) {}

  std::string path_;
  int descriptor_;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_STORE_DATA_DIRECTORY_H_
