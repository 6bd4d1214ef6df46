// A study's results as an HTML page.
#pragma once

#include "gpssc/runtime/experiment/StudyResult.h"

#include <cstdio>

namespace gpssc::rt {

void writeSummaryPage(const StudyResult &result, std::FILE *output);

} // namespace gpssc::rt
