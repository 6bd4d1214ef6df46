// Continuous variables.
#pragma once

#include "gpssc/runtime/core/Operations.h"

namespace gpssc::rt {

/// Advances the clock and the integrated variables to `time`. Stops early, and returns false, if a
/// threshold is crossed on the way and has made a transaction ready.
bool integrateUntil(Run run, double time);

} // namespace gpssc::rt
