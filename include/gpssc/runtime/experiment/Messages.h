// Pieces of the messages about a command line and about a study.
#pragma once

#include "gpssc/runtime/experiment/Options.h"
#include "gpssc/runtime/experiment/Study.h"

#include <fmt/format.h>

namespace gpssc::rt {

template <class... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> format, Values &&...values) {
  throw UsageError(fmt::format(format, std::forward<Values>(values)...));
}

/// For a selection.
[[noreturn]] void refuseSeveralRuns();

/// The option and its value, quoted for a shell, and then a blank.
std::string shellOption(std::string_view option, std::string_view value);
/// The first few, and how many more there are.
std::string someOf(std::span<const std::string> items, std::string_view separator = ", ");
/// Such as " at Clerks = 1; Clerks = 2", or nothing if the design has no factors.
std::string atPoints(const Design &design, std::span<const uint64_t> points);
std::string describe(const Tolerance &tolerance);

std::string_view trim(std::string_view text);
/// The parts are trimmed.
std::vector<std::string_view> split(std::string_view text, char separator);

} // namespace gpssc::rt
