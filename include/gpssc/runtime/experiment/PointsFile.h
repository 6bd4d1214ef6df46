// A list of points, as a spreadsheet saves it.
#pragma once

#include "gpssc/runtime/experiment/Study.h"

#include <functional>

namespace gpssc::rt {

/// It may be a pipe. These two throw UsageError, whose message names `path`.
std::string readPointsFile(const std::string &path);

/// Gives a factor for each column that has numbers. The heading row is the first that has a name
/// which `isSettable` accepts.
std::vector<Design::Factor> readPoints(const std::string &path, std::string_view bytes,
                                       const std::function<bool(std::string_view)> &isSettable);

} // namespace gpssc::rt
