// Keeps what the user's C++ prints out of a document on standard output.
#pragma once

#include <cstdio>

namespace gpssc::rt {

/// From its start, whatever is printed goes to standard error. At its end `stdout` becomes the
/// document's stream; std::cout, which may hold text until the program ends, stays diverted.
class Diversion {
public:
  Diversion();
  Diversion(const Diversion &) = delete;
  Diversion &operator=(const Diversion &) = delete;
  ~Diversion();

  /// The real standard output.
  std::FILE *const document;
};

} // namespace gpssc::rt
