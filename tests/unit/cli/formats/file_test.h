// A fixture that reads and writes graph files in a folder of its own.

#ifndef WAYPOST_TESTS_UNIT_CLI_FORMATS_FILE_TEST_H_
#define WAYPOST_TESTS_UNIT_CLI_FORMATS_FILE_TEST_H_

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_join.h"
#include "cli/formats/graph_file.h"
#include "gtest/gtest.h"

namespace waypost::cli {

// Spells a graph as "tick=T ID=NAME@X,Y,Z ... FROM>TO:COST#KEY[TAG] ...", less whatever is absent
// or, for a key, zero. Numbers are exact.
class GraphText final : public GraphSink {
 public:
  absl::Status Begin(std::optional<double> tick) override;
  absl::Status AddNode(const NodeRecord& node) override;
  absl::Status AddEdge(const EdgeRecord& edge) override;

  std::string text() const { return absl::StrJoin(words_, " "); }

 private:
  std::vector<std::string> words_;
};

class FileTest : public testing::Test {
 protected:
  FileTest();
  ~FileTest() override;

  void Save(const std::string& name, std::string_view contents) const;
  std::string Load(const std::string& name) const;
  // The file's GraphText, or else the error's message with the folder left out.
  std::string Read(const std::string& name, const ReadOptions& options = {}) const;
  // Saves, then reads.
  std::string Parse(const std::string& name, std::string_view contents,
                    const ReadOptions& options = {}) const;

  std::filesystem::path folder_;
};

}  // namespace waypost::cli

#endif  // WAYPOST_TESTS_UNIT_CLI_FORMATS_FILE_TEST_H_
