/// @file
/// Filling in the `$words` of a text.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace lanewise::generator::detail {

using Words = std::map<std::string_view, std::string>;

/// Replaces each `$word`, and those in its replacement. A replacement takes the indentation of its line. An empty one
/// takes away the space after it, or its line if it stands alone.
std::string substitute(std::string_view text, const Words& words);

}  // namespace lanewise::generator::detail
