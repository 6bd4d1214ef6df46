// The passes over the transition IR. None changes a result.
#pragma once

#include "gpssc/compiler/ir/IR.h"

namespace gpssc::passes {

#define PASS(Function, Spelling, Summary) void Function(ir::Module &module);
#include "gpssc/compiler/passes/Passes.def"

std::optional<Fact> factBrokenBy(const ir::Instruction &instruction);

struct Pass {
  std::string_view spelling, summary;
  void (*run)(ir::Module &);
};

inline constexpr Pass All[] = {
#define PASS(Function, Spelling, Summary) {Spelling, Summary, Function},
#include "gpssc/compiler/passes/Passes.def"
};

/// Runs every pass, in order.
inline void optimise(ir::Module &module) {
  for (const Pass &pass : All)
    pass.run(module);
}

} // namespace gpssc::passes
