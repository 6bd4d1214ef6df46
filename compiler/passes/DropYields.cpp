// Removes the checks that stand between blocks, where they cannot fire.
//
// The scheduler only ever starts a transaction that nobody outranks, and a yield restores that
// after each block. So a yield can fire only after an operation that readies somebody or lowers the
// active priority, and never when there is one priority. This expects one block to a transition.
#include "gpssc/compiler/passes/Passes.h"

namespace gpssc::passes {

using ir::Instruction;
using ir::Op;

/// Whether anything but a GENERATE's own transactions can be sent to it, by block.
static std::vector<bool> findIntruded(const ir::Module &module) {
  std::vector<bool> intruded(module.transitions.size());
  bool anywhere = false;
  module.forEachInstruction([&](const Instruction &instruction) {
    if (instruction.op == Op::Goto)
      intruded[instruction.operands[0].as()] = true;
    if (instruction.op == Op::Generate || instruction.op == Op::GenerateInSlot)
      return;
    for (const uint32_t block : resumesOf(instruction)) {
      if (block == ir::AnyBlock)
        anywhere = true;
      else
        intruded[block] = true;
    }
  });
  return anywhere ? std::vector(intruded.size(), true) : intruded;
}

void dropYields(ir::Module &module) {
  const Facts facts = module.info.facts;
  const unsigned readying = ir::Readies | (facts[Fact::NoRetries] ? 0 : ir::Wakes);
  // Entering a block can wake those who watch its counts, and any operand can call a procedure.
  bool anythingReadies = !facts[Fact::NoRetries] && !facts[Fact::BlocksUnread];
  for (size_t i = ModelInfo::PrimeRoutine + 1; i < module.routines.size(); ++i)
    module.routines[i].forEach(
        [&](const Instruction &instruction) { anythingReadies |= instruction.has(readying); });

  const std::vector<bool> intruded = findIntruded(module);
  for (size_t block = 0; block < module.transitions.size(); ++block) {
    ir::Code &transition = module.transitions[block];
    bool readies = anythingReadies;
    transition.forEach(
        [&](const Instruction &instruction) { readies |= instruction.has(readying); });
    const bool mayYield = !facts[Fact::Unmonitored] || (readies && !facts[Fact::OnePriority]);
    for (ir::BasicBlock &code : transition.blocks)
      std::erase_if(code, [&](const Instruction &instruction) {
        return (instruction.op == Op::Yield && !mayYield) ||
               (instruction.op == Op::AdmitDelay && facts[Fact::NoInterrupts]) ||
               (instruction.op == Op::Arrive && !intruded[block]);
      });
  }
}

} // namespace gpssc::passes
