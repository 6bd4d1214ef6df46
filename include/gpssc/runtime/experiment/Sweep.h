// Carries a study out, wherever its replications come from.
#pragma once

#include "gpssc/runtime/experiment/Ledger.h"

namespace gpssc::rt {

/// Each source gets a thread.
StudyResult runSweep(Study study, std::span<const SourceMaker> sources, const Explain &explain);

/// How many threads to run when `sharers` processes on this machine all ask.
unsigned defaultThreads(unsigned sharers = 1);

} // namespace gpssc::rt
