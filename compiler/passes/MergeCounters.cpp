// Blocks that are entered one after another, with no chance to rest or branch between, have equal
// entry counts and never hold a transaction but in the last. If the model reads no block's counts,
// only the last need be entered; the report takes the others' counts from it. A
// listing rules this out, since it is printed after a fault too, which can come between any two.
#include "gpssc/compiler/passes/Passes.h"

namespace gpssc::passes {

using ir::Instruction;
using ir::Op;

void mergeCounters(ir::Module &module) {
  if (!module.info.facts[Fact::BlocksUnread] || !module.info.facts[Fact::Unmonitored] ||
      module.info.policies().printsListing)
    return;
  for (ir::Code &transition : module.transitions) {
    for (ir::BasicBlock &block : transition.blocks) {
      // The first entry of the run stays where it is, since it takes the transaction off its retry
      // chains.
      std::optional<size_t> first;
      std::vector<uint32_t> run;
      for (Instruction &instruction : std::exchange(block, {})) {
        if (instruction.op == Op::Enter && first) {
          run.push_back(block[*first].operands[0].as<uint32_t>());
          block[*first].operands[0] = instruction.operands[0];
          for (const uint32_t earlier : run)
            module.info.blocks[earlier].countedWith = instruction.operands[0].as<uint32_t>();
          continue;
        }
        if (instruction.op == Op::Enter) {
          first = block.size();
          run.clear();
        } else if (instruction.has(ir::Rests) || instruction.op == Op::EnterOnce) {
          first.reset();
        }
        block.push_back(std::move(instruction));
      }
    }
  }
}

} // namespace gpssc::passes
