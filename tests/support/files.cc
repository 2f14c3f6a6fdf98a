#include "tests/support/files.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "gtest/gtest.h"

namespace waypost::test {

TempDir::TempDir() : path_(testing::TempDir() + "waypost-XXXXXX") {
  EXPECT_NE(mkdtemp(path_.data()), nullptr) << "cannot create " << path_;
}

TempDir::~TempDir() { std::filesystem::remove_all(path_); }

std::string TempDir::Write(const std::string& name, const std::string& contents) const {
  std::ofstream file(Path(name), std::ios::binary);
  EXPECT_TRUE(file << contents << std::flush) << "cannot write " << Path(name);
  return Path(name);
}

std::string ReadFile(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  EXPECT_TRUE(file) << "cannot read " << path;
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

std::string SourcePath(const std::string& relative_path) {
  return WAYPOST_SOURCE_DIR "/" + relative_path;
}

}  // namespace waypost::test
