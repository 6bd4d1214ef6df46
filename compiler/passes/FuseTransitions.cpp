// Appends a transition to the one that precedes it, if there is only one and the scheduler never
// starts there. LLVM then sees a transaction's whole path from one resting place to the next.
#include "gpssc/compiler/passes/Passes.h"

namespace gpssc::passes {
namespace {

using ir::Instruction;
using ir::Op;

/// LLVM's time grows faster than the size of a function.
constexpr size_t LargestTransition = 100;

/// Puts `tail` in place of the goto that ends basic block `end` of `code`.
void splice(ir::Code &code, size_t end, ir::Code tail) {
  // The entry of a transition is never a jump's target, so it needs no label of its own.
  const auto firstLabel = std::ssize(code.blocks) - 1;
  tail.forEach([&](Instruction &instruction) {
    const auto renumbered = [&](int64_t reg) {
      return static_cast<ir::Register>(reg + code.registers);
    };
    if (instruction.result != ir::Register::None)
      instruction.result = renumbered(static_cast<int64_t>(instruction.result));
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      ir::Operand &operand = instruction.operands[i];
      if (operand.isRegister())
        operand = renumbered(operand.as());
      else if (instruction.operandType(i) == ir::Type::Label)
        operand = operand.as() + firstLabel;
    }
  });
  code.registers += tail.registers;
  code.blocks[end].pop_back();
  std::ranges::move(tail.blocks.front(), std::back_inserter(code.blocks[end]));
  std::move(tail.blocks.begin() + 1, tail.blocks.end(), std::back_inserter(code.blocks));
}

} // namespace

void fuseTransitions(ir::Module &module) {
  const std::vector<bool> resumes = findResumePoints(module);
  std::vector<unsigned> predecessors(module.transitions.size());
  module.forEachInstruction([&](const Instruction &instruction) {
    if (instruction.op == Op::Goto)
      ++predecessors[instruction.operands[0].as()];
  });

  for (ir::Code &code : module.transitions) {
    for (size_t end = 0; end < code.blocks.size();) {
      const Instruction &last = code.blocks[end].back();
      const int64_t block = last.op == Op::Goto ? last.operands[0].as() : 0;
      ir::Code &tail = module.transitions[block];
      if (block && !resumes[block] && predecessors[block] == 1 && &tail != &code &&
          code.size() + tail.size() <= LargestTransition)
        splice(code, end, std::exchange(tail, {}));
      else
        ++end;
    }
  }
}

} // namespace gpssc::passes
