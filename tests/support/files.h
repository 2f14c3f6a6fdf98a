// The files that tests read and write.

#ifndef WAYPOST_TESTS_SUPPORT_FILES_H_
#define WAYPOST_TESTS_SUPPORT_FILES_H_

#include <string>

namespace waypost::test {

// A new, empty directory, removed with its contents on destruction.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  // Returns the path that a file called `name` has here, whether or not it exists.
  std::string Path(const std::string& name) const { return path_ + "/" + name; }

  // Creates or replaces a file, and returns its path.
  std::string Write(const std::string& name, const std::string& contents) const;

 private:
  std::string path_;
};

// Returns a file's contents. Fails the test if it cannot be read.
std::string ReadFile(const std::string& path);

// Returns the full path of a file in the repository, such as "tests/data/valley.json".
std::string SourcePath(const std::string& relative_path);

}  // namespace waypost::test

#endif  // WAYPOST_TESTS_SUPPORT_FILES_H_
