// String values made during a run.
#pragma once

#include "gpssc/runtime/core/Operations.h"

namespace gpssc::rt {

constexpr size_t MaxStringLength = 16'000'000;

Value makeString(Simulation &sim, At at, std::string text);
/// A string's text, or a number's digits.
std::string toText(Simulation &sim, At at, Value value);
/// Frees the strings that nothing holds, if enough have been made. Call it only between
/// transitions, when no string of this run is in a register.
void collectStrings(Simulation &sim);

} // namespace gpssc::rt
