// Operators and mathematical procedures. A result that is not finite is a fault, which is what
// leaves the NaNs free for Value.
#include "gpssc/runtime/core/Math.h"
#include "gpssc/runtime/core/Moves.h"

#include <cmath>

namespace gpssc::rt {

static double finite(Run run, At at, double result) {
  if (!__builtin_isfinite(result))
    fail(run.sim, at, FaultKind::Overflow);
  return result;
}

double convertToNumber(Simulation &sim, At at, Value value) {
  if (!value.isString())
    fail(sim, at, FaultKind::UnspecifiedValue);
  return numericPrefix(value.string().text);
}

[[noreturn]] OUT_OF_LINE void failOutsideDomain(Simulation &sim, At at, Builtin procedure,
                                                double argument) {
  fail(sim, at, FaultKind::OutsideDomain, upperCase(info(procedure).spelling), argument);
}

INLINE_OPERATION(double, ToNumber, Value value) { return toNumber(run, at, value); }

INLINE_OPERATION(int64_t, ToInteger, double number) { return truncate(number); }
INLINE_OPERATION(double, FromInteger, int64_t integer) { return static_cast<double>(integer); }
INLINE_OPERATION(double, FromTruth, bool truth) { return truth ? 1 : 0; }
INLINE_OPERATION(Value, Text, uint32_t index) { return Value::of(run.sim.model.texts[index]); }
INLINE_OPERATION(Value, Unspecified) { return Value::unspecified(); }

INLINE_OPERATION(double, Literal, int64_t setting, double) { return run.sim.literals[setting]; }

INLINE_OPERATION(double, Negate, double a) { return -a; }
INLINE_OPERATION(double, Add, double a, double b) { return finite(run, at, a + b); }
INLINE_OPERATION(double, Subtract, double a, double b) { return finite(run, at, a - b); }
INLINE_OPERATION(double, Multiply, double a, double b) { return finite(run, at, a * b); }

INLINE_OPERATION(double, Divide, double a, double b) {
  if (b == 0)
    fail(run.sim, at, FaultKind::DivisionByZero, a);
  return finite(run, at, a / b);
}

INLINE_OPERATION(double, Quotient, double a, double b) {
  if (truncate(b) == 0)
    fail(run.sim, at, FaultKind::DivisionByZero, a);
  return __builtin_trunc(__builtin_trunc(a) / __builtin_trunc(b));
}

/// Takes the sign of the dividend.
INLINE_OPERATION(double, Remainder, double a, double b) {
  if (b < 1)
    fail(run.sim, at, FaultKind::BadModulus, b);
  if (std::max(std::abs(a), b) >= 0x1p62) [[unlikely]]
    return std::fmod(__builtin_trunc(a), __builtin_trunc(b));
  return static_cast<double>(static_cast<int64_t>(a) % static_cast<int64_t>(b));
}

INLINE_OPERATION(double, DivideOrZero, double a, double b) {
  return b == 0 ? 0 : finite(run, at, a / b);
}

INLINE_OPERATION(double, RemainderOrZero, double a, double b) {
  return b == 0 ? 0 : std::fmod(a, b);
}

INLINE_OPERATION(double, Power, double a, double b) {
  const double result = math::pow(a, b);
  if (!__builtin_isfinite(result))
    fail(run.sim, at, FaultKind::BadPower, a, b);
  return result;
}

INLINE_OPERATION(bool, Compare, Relation relation, double a, double b) {
  return holds(relation, a, b);
}
INLINE_OPERATION(bool, And, bool a, bool b) { return a && b; }
INLINE_OPERATION(bool, Or, bool a, bool b) { return a || b; }

INLINE_OPERATION(double, Math, Builtin procedure, double a) {
  if ((procedure == Builtin::Log && a <= 0) || (procedure == Builtin::Sqr && a < 0))
    failOutsideDomain(run.sim, at, procedure, a);
  switch (procedure) {
  case Builtin::Abs: return std::abs(a);
  case Builtin::Atn: return math::atan(a);
  case Builtin::Cos: return math::cos(a);
  case Builtin::Exp: return finite(run, at, math::exp(a));
  case Builtin::Int: return __builtin_trunc(a);
  case Builtin::Log: return math::log(a);
  case Builtin::Sin: return math::sin(a);
  case Builtin::Sqr: return std::sqrt(a);
  default: return math::tan(a);
  }
}

} // namespace gpssc::rt
