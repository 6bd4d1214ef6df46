// Run-time errors in a model.
#pragma once

#include "gpssc/runtime/core/Simulation.h"

namespace gpssc::rt {

enum class FaultKind : uint8_t {
#define FAULT(Id, ...) Id,
#include "gpssc/language/Faults.def"
};

/// Thrown through the generated code to whoever started the replication.
struct Fault {
  FaultKind kind;
  SourceLocation location;
  std::string message;
  double clock;
  /// 0 if none was active.
  uint64_t transaction;

  bool isLimit() const { return kind >= FaultKind::NoProgress; }
};

/// A number for a message, of either type.
struct Figure {
  Figure(double value = 0) : value(value) {}
  Figure(std::integral auto value) : value(static_cast<double>(value)) {}
  double value;
};

[[noreturn, gnu::cold]] void fail(Simulation &sim, At at, FaultKind kind, Figure a = {},
                                  Figure b = {});
[[noreturn, gnu::cold]] void fail(Simulation &sim, At at, FaultKind kind, const Entity &it,
                                  Figure a = {}, Figure b = {});
[[noreturn, gnu::cold]] void fail(Simulation &sim, At at, FaultKind kind, std::string_view it,
                                  Figure a = {}, Figure b = {});

} // namespace gpssc::rt
