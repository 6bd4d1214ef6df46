// A compiled model, ready to be run. It never changes, so all threads share one.
#pragma once

#include "gpssc/runtime/common/ModelInfo.h"
#include "gpssc/runtime/core/Entities.h"

namespace gpssc::rt {

class Simulation;
using Routine = Value (*)(Simulation *, Transaction *);

/// One compiled form of the model, as code generation lays it out.
struct Body {
  const uint8_t *info;
  uint64_t infoSize;
  /// Moves transactions until the run ends or halts.
  void (*simulate)(Simulation *);
  const Routine *routines;
  /// The x86-64 microarchitecture level that its code needs, from 1 to 4.
  uint64_t cpuLevel;
};

struct PreparedFunction {
  /// A column of the alias method, which is how World samples a function of RN.
  struct Column {
    double cutoff;
    uint32_t alias;
  };

  explicit PreparedFunction(const FunctionInfo &info);

  const FunctionInfo *info;
  std::vector<Column> columns;
};

class Model {
public:
  Model(ModelInfo modelInfo, const Body &body);
  Model(const Model &) = delete;
  Model &operator=(const Model &) = delete;

  /// Takes the spelling in any letter case.
  NameId findName(std::string_view spelling) const;

  const ModelInfo info;
  const Body body;
  std::vector<PreparedFunction> functions;
  std::vector<String> texts;
  std::vector<NameState> initialNames;

private:
  std::unordered_map<std::string_view, NameId> namesBySpelling;
};

} // namespace gpssc::rt
