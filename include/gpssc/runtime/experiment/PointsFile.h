// A list of points, as a spreadsheet saves it.
#pragma once

#include "gpssc/runtime/experiment/Study.h"

namespace gpssc::rt {

/// It may be a pipe. These two throw UsageError, whose message names `path`.
std::string readPointsFile(const std::string &path);

/// Gives a factor for each column that has numbers, and a note for those that are skipped. The
/// heading row is the first that has the most names which the model can set.
std::vector<Design::Factor> readPoints(const std::string &path, std::string_view bytes,
                                       const ModelInfo &model, std::vector<std::string> &notes);

} // namespace gpssc::rt
