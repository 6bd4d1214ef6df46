// Telling the user what came of a study.
#pragma once

#include "gpssc/runtime/experiment/Options.h"
#include "gpssc/runtime/experiment/StudyResult.h"

#include <functional>

namespace gpssc::rt {

/// Prints the summary on standard output, and failures and notices on standard error.
ExitStatus present(const StudyResult &result, Format format);

/// Turns an exception, or results that cannot be written, into a message and an exit status.
ExitStatus runProgram(const std::function<ExitStatus()> &program) noexcept;

} // namespace gpssc::rt
