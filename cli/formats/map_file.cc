#include "cli/formats/map_file.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "cli/formats/fields.h"
#include "cli/formats/output_file.h"
#include "common/limits.h"
#include "common/status_macros.h"

namespace waypost::cli {
namespace {

absl::Status ReadMap(WordReader& reader, std::string_view symbols, TileMap& map) {
  reader.Next();
  if (!reader.Is("type", 2) || !absl::EqualsIgnoreCase(std::string(reader.words()[1]), "octile")) {
    return reader.Expected(R"("type octile")");
  }
  RETURN_IF_ERROR(ReadTiles(reader, symbols, map));
  if (reader.Next()) return Invalid("there are more rows than the height, ", map.height);
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckRow(std::string_view row, std::string_view symbols, std::uint32_t width) {
  if (const std::size_t at = row.find_first_not_of(symbols); at != std::string_view::npos) {
    return Invalid("column ", at + 1, ": unknown tile ", Quoted(row.substr(at, 1)),
                   "; the terrains are ", std::string(symbols));
  }
  if (row.size() == width) return absl::OkStatus();
  return Invalid("column ", std::min<std::size_t>(row.size(), width) + 1, ": the row has ",
                 row.size(), " tiles, but the width is ", width);
}

absl::Status ReadTiles(WordReader& reader, std::string_view symbols, TileMap& map) {
  map = {};
  while (map.height == 0 || map.width == 0) {
    reader.Next();
    if (map.height == 0 && reader.Is("height", 2)) {
      RETURN_IF_ERROR(reader.Integer("height", 1, 1, kMaxGridSide * kMaxGridFloors, map.height));
    } else if (map.width == 0 && reader.Is("width", 2)) {
      RETURN_IF_ERROR(reader.Integer("width", 1, 1, kMaxGridSide, map.width));
    } else {
      return reader.Expected(map.height == 0 ? R"("height ROWS")" : R"("width COLUMNS")");
    }
  }
  if (!reader.Next() || !reader.Is("map", 1)) return reader.Expected(R"("map")");
  while (map.rows.size() < map.height) {
    if (!reader.Next()) {
      return Invalid("the file ends after ", map.rows.size(), " rows, but the height is ",
                     map.height);
    }
    RETURN_IF_ERROR(CheckRow(reader.text(), symbols, map.width));
    map.rows.emplace_back(reader.text());
  }
  return absl::OkStatus();
}

absl::StatusOr<TileMap> ReadMapFile(const std::filesystem::path& path, std::string_view symbols) {
  WordReader reader(path);
  TileMap map;
  RETURN_IF_ERROR(reader.input().Locate(ReadMap(reader, symbols, map)));
  return map;
}

absl::Status WriteMapFile(const std::filesystem::path& path, const TileMap& map) {
  OutputFile file(path);
  RETURN_IF_ERROR(file.Write("type octile\nheight ", map.height, "\nwidth ", map.width, "\nmap\n"));
  for (const std::string& row : map.rows) RETURN_IF_ERROR(file.Write(row, "\n"));
  return file.Commit();
}

}  // namespace waypost::cli
