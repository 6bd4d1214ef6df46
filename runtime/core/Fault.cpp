#include "gpssc/runtime/core/Lookup.h"

#include <fmt/format.h>

namespace gpssc::rt {

void fail(Simulation &sim, At at, FaultKind kind, std::string_view it, Figure a, Figure b) {
  static constexpr std::string_view Messages[] = {
#define FAULT(Id, Message, ...) Message,
#include "gpssc/language/Faults.def"
  };
  throw Fault{kind, at.location,
              fmt::format(fmt::runtime(Messages[static_cast<size_t>(kind)]), fmt::arg("it", it),
                          fmt::arg("a", a.value), fmt::arg("b", b.value)),
              sim.clock, at.x ? at.x->number : 0};
}

void fail(Simulation &sim, At at, FaultKind kind, const Entity &it, Figure a, Figure b) {
  fail(sim, at, kind, fmt::format("{} {}", info(it.kind).noun, label(sim, it)), a, b);
}

void fail(Simulation &sim, At at, FaultKind kind, Figure a, Figure b) {
  fail(sim, at, kind, "", a, b);
}

} // namespace gpssc::rt
