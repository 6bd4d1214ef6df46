// Routes a call of the library, and holds the procedures that query transactions or steer the run.
#include "gpssc/runtime/library/Procedures.h"

#include "gpssc/runtime/core/Lookup.h"
#include "gpssc/runtime/core/Moves.h"
#include "gpssc/runtime/core/Strings.h"
#include "gpssc/runtime/library/Command.h"

#include <fmt/format.h>

namespace gpssc::rt {
namespace {

Value query(Builtin procedure, const Arguments &arguments) {
  auto &[sim, at, values] = arguments;
  const Run run(sim);
  Transaction *x = findTransaction(sim, arguments.integer(0));
  if (procedure == Builtin::QueryXNExist)
    return {x ? 1.0 : 0.0};
  if (!x)
    fail(sim, at, FaultKind::NoSuchTransaction, arguments.integer(0));
  switch (procedure) {
  case Builtin::QueryXNAssemblySet: return {static_cast<double>(x->family(run.facts))};
  case Builtin::QueryXNM1: return {x->mark};
  case Builtin::QueryXNPriority: return {static_cast<double>(x->priority)};
  default:
    return readAttribute(run, onBehalfOf(*x, at), Attribute::P,
                         gpssc_Make(run, at, EntityKind::Parameter, arguments.integer(1), {}));
  }
}

void doCommand(const Arguments &arguments) {
  constexpr int64_t StepsPerCommand = 10;
  arguments.sim.fuel -= StepsPerCommand;
  const std::string text = arguments.text(0);
  try {
    if (arguments.sim.running)
      throw CommandError("a command cannot be given during a run; call it from an EXPERIMENT");
    perform(arguments.sim, arguments.at, parseCommand(arguments.sim.model, text));
  } catch (const CommandError &error) {
    fail(arguments.sim, arguments.at, FaultKind::BadCommand,
         fmt::format("DoCommand(\"{}\"): {}", text, error.what()));
  }
}

} // namespace

double Arguments::number(size_t index) const { return toNumber(Run(sim), at, values[index]); }
std::string Arguments::text(size_t index) const { return toText(sim, at, values[index]); }

COLD_OPERATION(Value, Library, Builtin procedure, Value a, Value b, Value c) {
  const Arguments arguments{run.sim, at, {a, b, c}};
  using enum Builtin;
  switch (procedure) {
  case Anova: return {analyseVariance(arguments)};
  case Effects: return {analyseEffects(arguments)};
  case DoCommand: doCommand(arguments); return {};
  case Exit: throw Exited();
  case Open:
  case Close:
  case Read:
  case Write:
  case Seek: return callStreamProcedure(procedure, arguments);
  case QueryXNAssemblySet:
  case QueryXNExist:
  case QueryXNM1:
  case QueryXNParameter:
  case QueryXNPriority: return query(procedure, arguments);
  default: return callStringProcedure(procedure, arguments);
  }
}

} // namespace gpssc::rt
