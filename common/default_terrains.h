// The terrains of a grid that lists none, which are those of MovingAI maps.

#ifndef WAYPOST_COMMON_DEFAULT_TERRAINS_H_
#define WAYPOST_COMMON_DEFAULT_TERRAINS_H_

#include <string_view>

namespace waypost {

inline constexpr std::string_view kDefaultPassableSymbols = ".GS";  // Each costs 1.
inline constexpr std::string_view kDefaultWallSymbols = "@OTW";

}  // namespace waypost

#endif  // WAYPOST_COMMON_DEFAULT_TERRAINS_H_
