// Finds the word that a misspelt one was meant to be.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace gpssc {

/// Gives "; did you mean X?" for the nearest candidate, or nothing if none is near enough. Letter
/// case is ignored.
std::string suggestion(std::string_view word, std::span<const std::string_view> candidates);
std::string suggestion(std::string_view word, std::span<const std::string> candidates);

} // namespace gpssc
