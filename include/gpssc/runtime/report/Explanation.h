// What the user is told when a run fails.
#pragma once

#include "gpssc/runtime/core/Fault.h"

namespace gpssc::rt {

/// The message for a fault: where, why, when and to whom.
std::string describe(const Model &model, const Fault &fault);

} // namespace gpssc::rt
