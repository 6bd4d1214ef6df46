// The library procedures that take and give values, by family.
#pragma once

#include "gpssc/runtime/core/Operations.h"

namespace gpssc::rt {

/// The arguments of one call, converted as they are asked for.
struct Arguments {
  Simulation &sim;
  At at;
  std::array<Value, 3> values;

  double number(size_t index) const;
  int64_t integer(size_t index) const { return truncate(number(index)); }
  std::string text(size_t index) const;
};

Value callStringProcedure(Builtin procedure, const Arguments &arguments);
Value callStreamProcedure(Builtin procedure, const Arguments &arguments);
/// Splits a file at any kind of line end, leaving out a byte-order mark and a final Ctrl-Z.
std::vector<std::string_view> linesOf(std::string_view text);
/// The files of the data streams that were changed and are still open.
std::vector<std::string> unsavedFiles(const Simulation &sim);
/// Writes out what PUTPIC has put in files. Gives the name of one that could not be written.
std::optional<std::string> closeTextFiles(Simulation &sim);
/// Writes the table to the journal, and gives the standard error.
double analyseVariance(const Arguments &arguments);
double analyseEffects(const Arguments &arguments);

} // namespace gpssc::rt
