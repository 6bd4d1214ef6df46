// The files behind a model's data streams.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace gpssc::rt {

/// Empty if the file does not exist, and nothing if it cannot be read.
std::optional<std::string> readDataFile(const std::filesystem::path &path);

/// Either the whole of the new contents is there afterwards, or the old file is.
bool replaceDataFile(const std::filesystem::path &path, std::string_view contents);

} // namespace gpssc::rt
