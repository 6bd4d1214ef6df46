#include "gpssc/runtime/experiment/Diversion.h"

#include <cerrno>
#include <fcntl.h>
#include <system_error>
#include <unistd.h>

namespace gpssc::rt {

Diversion::Diversion()
    : document(fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "w")) {
  if (!document)
    throw std::system_error(errno, std::generic_category(), "cannot write the results");
  dup2(STDERR_FILENO, STDOUT_FILENO);
  // Whole lines, so that they stay in order with the messages.
  static_cast<void>(std::setvbuf(stdout, nullptr, _IOLBF, 0));
}

// In glibc, stdout is an ordinary variable.
Diversion::~Diversion() {
  static_cast<void>(std::fflush(stdout));
  stdout = document;
}

} // namespace gpssc::rt
