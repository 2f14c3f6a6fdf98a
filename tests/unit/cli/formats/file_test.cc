#include "tests/unit/cli/formats/file_test.h"

#include <charconv>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace waypost::cli {
namespace {

std::string Exact(double number) {
  char digits[32];
  return {digits, std::to_chars(digits, std::end(digits), number).ptr};
}

}  // namespace

absl::Status GraphText::Begin(std::optional<double> tick) {
  if (tick) words_.push_back("tick=" + Exact(*tick));
  return absl::OkStatus();
}

absl::Status GraphText::AddNode(const NodeRecord& node) {
  std::string& word = words_.emplace_back(absl::StrCat(node.id));
  if (!node.name.empty()) word.append("=").append(node.name);
  if (node.position) {
    const auto [x, y, z] = *node.position;
    absl::StrAppend(&word, "@", Exact(x), ",", Exact(y), ",", Exact(z));
  }
  return absl::OkStatus();
}

absl::Status GraphText::AddEdge(const EdgeRecord& edge) {
  words_.push_back(absl::StrCat(edge.from, ">", edge.to, ":", Exact(edge.cost)));
  if (edge.key != 0) absl::StrAppend(&words_.back(), "#", edge.key);
  for (const std::string& tag : edge.tags) absl::StrAppend(&words_.back(), "[", tag, "]");
  return absl::OkStatus();
}

FileTest::FileTest() {
  std::string pattern = testing::TempDir() + "waypost-formats-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) std::abort();
  folder_ = pattern;
}

FileTest::~FileTest() { std::filesystem::remove_all(folder_); }

void FileTest::Save(const std::string& name, std::string_view contents) const {
  std::ofstream(folder_ / name, std::ios::binary) << contents;
}

std::string FileTest::Load(const std::string& name) const {
  std::ostringstream contents;
  contents << std::ifstream(folder_ / name, std::ios::binary).rdbuf();
  return contents.str();
}

std::string FileTest::Read(const std::string& name, const ReadOptions& options) const {
  GraphText graph;
  const absl::Status status = ReadGraphFile(folder_ / name, options, graph);
  if (status.ok()) return graph.text();
  EXPECT_EQ(graph.text(), "") << "a bad file reached the sink";
  return absl::StrReplaceAll(status.message(), {{folder_.string() + "/", ""}});
}

std::string FileTest::Parse(const std::string& name, std::string_view contents,
                            const ReadOptions& options) const {
  Save(name, contents);
  return Read(name, options);
}

}  // namespace waypost::cli
