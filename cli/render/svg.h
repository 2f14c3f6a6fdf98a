// Draws a scene as SVG.

#ifndef WAYPOST_CLI_RENDER_SVG_H_
#define WAYPOST_CLI_RENDER_SVG_H_

#include <string>
#include <string_view>

#include "cli/render/scene.h"

namespace waypost::cli::render {

// The limit to build a scene with, which keeps a document to a few megabytes.
inline constexpr Size kSvgSize = {512, 512};

// Returns a whole document, with `caption` below the picture. The caption and the labels are UTF-8
// and never become markup; a character that XML forbids becomes U+FFFD.
std::string DrawSvg(const Scene& scene, std::string_view caption);

}  // namespace waypost::cli::render

#endif  // WAYPOST_CLI_RENDER_SVG_H_
