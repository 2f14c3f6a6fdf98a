// Reads and writes MovingAI .map files. docs/files.md describes the form.

#ifndef WAYPOST_CLI_FORMATS_MAP_FILE_H_
#define WAYPOST_CLI_FORMATS_MAP_FILE_H_

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "cli/formats/word_reader.h"
#include "common/default_terrains.h"

namespace waypost::cli {

// The symbols of the default terrains.
inline const std::string kMapSymbols =
    std::string(kDefaultPassableSymbols).append(kDefaultWallSymbols);

struct TileMap {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::vector<std::string> rows;  // `height` of them, each of `width` symbols.
};

// Reads a map whose tiles are all among `symbols`. A bad file is INVALID_ARGUMENT, as
// "FILE:LINE: cause", and the cause of a bad row begins with the column, from 1.
absl::StatusOr<TileMap> ReadMapFile(const std::filesystem::path& path,
                                    std::string_view symbols = kMapSymbols);

// Fails, naming the column, unless `row` is `width` of `symbols`.
absl::Status CheckRow(std::string_view row, std::string_view symbols, std::uint32_t width);

// Reads the lines "height", "width" and "map", and then the rows. Errors give the cause alone.
absl::Status ReadTiles(WordReader& reader, std::string_view symbols, TileMap& map);

// Replaces `path`, or on failure leaves it as it was.
absl::Status WriteMapFile(const std::filesystem::path& path, const TileMap& map);

}  // namespace waypost::cli

#endif  // WAYPOST_CLI_FORMATS_MAP_FILE_H_
