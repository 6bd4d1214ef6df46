// A variable that has a fixed slot and one definition always runs the same routine. Calling that
// directly lets LLVM inline it.
#include "gpssc/compiler/passes/Passes.h"

#include <map>

namespace gpssc::passes {

using ir::Instruction;
using ir::Op;

void bindVariables(ir::Module &module) {
  // By slot; absent where there are several.
  std::map<int64_t, Deferred> definitions;
  module.forEachCode([&](const ir::Code &code) {
    const std::vector<int64_t> slots = ir::findFixedSlots(code);
    code.forEach([&](const Instruction &instruction) {
      if (instruction.op != Op::DefineVariable)
        return;
      const auto [definition, isFirst] = definitions.try_emplace(
          slots[instruction.operands[0].as()], instruction.operands[1].deferred());
      if (!isFirst)
        definition->second = {};
    });
  });
  definitions.erase(-1);

  module.forEachCode([&](ir::Code &code) {
    const std::vector<int64_t> slots = ir::findFixedSlots(code);
    for (ir::BasicBlock &block : code.blocks) {
      for (const Instruction &instruction : std::exchange(block, {})) {
        const auto definition = instruction.op == Op::VariableValue
                                    ? definitions.find(slots[instruction.operands[0].as()])
                                    : definitions.end();
        if (definition == definitions.end() || !definition->second.isRoutine()) {
          block.push_back(instruction);
          continue;
        }
        const SourceLocation at = instruction.location;
        block.push_back({Op::BeginCall, ir::Register::None, at});
        block.push_back({Op::Call, instruction.result, at, {definition->second.routineIndex()}});
        block.push_back({Op::EndCall, ir::Register::None, at, {false}});
      }
    }
  });
}

} // namespace gpssc::passes
