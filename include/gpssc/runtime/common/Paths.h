// File names as models written on Windows spell them.
#pragma once

#include <filesystem>
#include <string>

namespace gpssc {

constexpr int MaxIncludeDepth = 5;

/// Takes `name` relative to `directory`, with either kind of slash. A part that does not exist as
/// spelt stands for one that differs only in letter case, if there is one.
std::filesystem::path resolvePath(const std::filesystem::path &directory, std::string name);

} // namespace gpssc
