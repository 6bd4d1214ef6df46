// The runtime's side of a call into the user's C or C++. The compiler's foreign stage writes the
// code that uses these.
#pragma once

#include "gpssc/language/Language.h"

namespace gpssc::rt {

class Simulation;
struct Transaction;

/// The latest call on this thread.
struct ForeignCall {
  Simulation *sim;
  Transaction *x;
  SourceLocation location;
  const char *function;
  /// The user's global variables, for this replication.
  std::byte *globals;
};

extern "C" {
extern constinit thread_local ForeignCall gpssc_foreign_call;

/// Gives zeroed memory for a replication's globals.
void gpssc_foreign_begin(uint64_t size, uint64_t alignment);
/// These stand in for __cxa_atexit and atexit.
int gpssc_foreign_at_end(void (*destroy)(void *), void *object, void *library);
int gpssc_foreign_at_exit(void (*action)());

/// A value of the model as text, and back. Both last until the transition ends.
const char *gpssc_foreign_text(double value, bool mayBeChanged);
double gpssc_foreign_string(const char *text);
/// The number of the entity that has this name, or these digits.
double gpssc_foreign_number(const char *name);

/// `where` is in the user's file, or nowhere.
[[noreturn]] void gpssc_foreign_fail(SourceLocation where, const char *what);
[[noreturn]] void gpssc_foreign_fail_assertion(SourceLocation where, const char *condition);
/// `what` has a {} for the number.
[[noreturn]] void gpssc_foreign_misfit(double number, const char *what);
/// Takes what a landing pad caught.
[[noreturn]] void gpssc_foreign_caught(void *exception);
/// Stands in for __cxa_begin_catch, and passes on what ends the run.
void *gpssc_foreign_begin_catch(void *exception);
}

/// Runs the destructors of this replication's globals, while they can still reach its simulation.
/// All of them run. The first fault among them is thrown, unless the run has failed already.
void destroyForeignGlobals(bool hasFailed);

} // namespace gpssc::rt
