// Removes the transitions that no transaction can reach, and pure operations whose results are
// unused.
#include "gpssc/compiler/passes/Passes.h"

#include <llvm/ADT/STLExtras.h>

namespace gpssc::passes {
namespace {

using ir::Instruction;

void removeUnreachableTransitions(ir::Module &module) {
  std::vector<bool> reached(module.transitions.size());
  std::vector<uint32_t> pending;
  bool anywhere = false;
  const auto reach = [&](uint32_t block) {
    if (block == ir::AnyBlock) {
      anywhere = true;
    } else if (!reached[block]) {
      reached[block] = true;
      pending.push_back(block);
    }
  };
  const auto follow = [&](const Instruction &instruction) {
    if (instruction.op == ir::Op::Goto)
      reach(instruction.operands[0].as<uint32_t>());
    std::ranges::for_each(resumesOf(instruction), reach);
  };
  for (const ir::Routine &routine : module.routines)
    routine.forEach(follow);
  while (!pending.empty()) {
    const uint32_t block = pending.back();
    pending.pop_back();
    module.transitions[block].forEach(follow);
  }
  for (size_t block = 0; block < reached.size(); ++block)
    if (!reached[block] && !anywhere)
      module.transitions[block] = {};
}

/// A use always comes after its definition, so one backward sweep finds them all.
void removeUnusedValues(ir::Code &code) {
  std::vector<bool> used(code.registers);
  for (ir::BasicBlock &block : llvm::reverse(code.blocks)) {
    ir::BasicBlock kept;
    for (Instruction &instruction : llvm::reverse(block)) {
      if (instruction.has(ir::Pure) && (instruction.result == ir::Register::None ||
                                        !used[static_cast<size_t>(instruction.result)]))
        continue;
      for (const ir::Operand operand : instruction.operands)
        if (operand.isRegister())
          used[operand.as()] = true;
      kept.push_back(std::move(instruction));
    }
    block.assign(kept.rbegin(), kept.rend());
  }
}

} // namespace

void removeDeadCode(ir::Module &module) {
  removeUnreachableTransitions(module);
  module.forEachCode(removeUnusedValues);
}

} // namespace gpssc::passes
