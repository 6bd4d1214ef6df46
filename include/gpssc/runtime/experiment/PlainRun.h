// One run of a model, with its report and whatever else the user asks to see of it.
#pragma once

#include "gpssc/runtime/experiment/Plan.h"
#include "gpssc/runtime/report/Explanation.h"

namespace gpssc::rt {

ExitStatus runOnce(const Model &model, const Plan &plan);

/// The message for a fault in a sweep. Where the final state is the explanation, as when nothing
/// can move, this runs the replication again in silence.
std::string describeFailure(const Model &model, const Plan &plan, uint64_t point,
                            uint64_t replication, const Fault &fault);

} // namespace gpssc::rt
