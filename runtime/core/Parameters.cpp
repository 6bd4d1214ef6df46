// A transaction's parameters. Each parameter that a model uses has a cell number; the first
// Facts::cells of them lie inside the transaction, and any others in its extras.
#include "gpssc/runtime/core/Moves.h"

namespace gpssc::rt {

static bool isInside(Facts facts, int64_t cell) {
  return facts[Fact::FixedParameters] || cell < facts.cells;
}

OUT_OF_LINE Value outsideCell(const Transaction &x, int64_t cell) {
  if (x.hasExtras())
    for (const Extras::Parameter &parameter : x.extras->parameters)
      if (parameter.cell == cell)
        return parameter.value;
  return Value::absent();
}

OUT_OF_LINE void setOutsideCell(Simulation &sim, Transaction &x, int64_t cell, Value value) {
  auto &parameters = extrasOf(sim, x).parameters;
  const auto found = std::ranges::find(parameters, cell, &Extras::Parameter::cell);
  if (found == parameters.end())
    parameters.push_back({cell, value});
  else
    found->value = value;
}

[[noreturn]] OUT_OF_LINE void failMissingParameter(Simulation &sim, At at, int64_t cell) {
  const Entity *parameter = sim.directories[static_cast<size_t>(EntityKind::Parameter)].all;
  while (static_cast<const Parameter *>(parameter)->cell() != cell)
    parameter = parameter->nextOfKind;
  fail(sim, at, FaultKind::MissingParameter, *parameter);
}

Value cellOf(Facts facts, const Transaction &x, int64_t cell) {
  return isInside(facts, cell) ? x.cells()[cell] : outsideCell(x, cell);
}

INLINE_OPERATION(int64_t, Cell, Parameter &parameter) { return parameter.cell(); }

INLINE_OPERATION(Value, GetCell, int64_t cell) {
  const Value value = cellOf(run.facts, active(run, at), cell);
  // Where parameters are typed, they all exist from birth.
  if (run[Fact::NumbersByClass])
    return {value.isNumber() ? value.raw : 0};
  if (!value.isNumber() && value.isAbsent()) [[unlikely]]
    failMissingParameter(run.sim, at, cell);
  return value;
}

INLINE_OPERATION(Value, GetCellOrZero, int64_t cell) {
  const Value value = cellOf(run.facts, active(run, at), cell);
  return value.isAbsent() ? Value{0} : value;
}

INLINE_OPERATION(void, SetCell, int64_t cell, Value value) {
  Transaction &x = active(run, at);
  if (isInside(run.facts, cell))
    x.cells()[cell] = value;
  else
    setOutsideCell(run.sim, x, cell, value);
}

} // namespace gpssc::rt
