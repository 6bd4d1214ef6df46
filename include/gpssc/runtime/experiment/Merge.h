// `gpssc merge`: a study's summary from stored results alone.
#pragma once

#include "gpssc/runtime/experiment/Options.h"
#include "gpssc/runtime/experiment/StudyResult.h"

namespace gpssc::rt {

/// Throws UsageError unless the folders hold the whole of one study, and no part of it twice.
StudyResult merge(const MergeOptions &options);

} // namespace gpssc::rt
