#include "gpssc/compiler/ir/IR.h"

namespace gpssc::ir {

std::span<const OpInfo> allOps() {
  using enum Type;
  static const OpInfo ops[] = {
#define OPERATION(Id, Spelling, Traits, Result, ...) {Spelling, #Id, Traits, Result, {__VA_ARGS__}},
#include "gpssc/language/Operations.def"
#define OPERATION(Id, Spelling, Traits, Result, ...) {Spelling, #Id, Traits, Result, {__VA_ARGS__}},
#include "gpssc/compiler/ir/Control.def"
  };
  return ops;
}

size_t Code::size() const {
  size_t count = 0;
  for (const BasicBlock &block : blocks)
    count += block.size();
  return count;
}

llvm::SmallVector<uint32_t, 2> resumesOf(const Instruction &instruction) {
  llvm::SmallVector<uint32_t, 2> blocks;
  for (size_t i = 0; i < instruction.operands.size(); ++i) {
    const Operand operand = instruction.operands[i];
    const Type type = instruction.operandType(i);
    if (type == Type::Resume)
      blocks.push_back(operand.isRegister() ? AnyBlock : operand.as<uint32_t>());
    else if (type == Type::Entry)
      blocks.push_back(operand.as<uint32_t>() + 1);
    else if (type == Type::Target && operand.deferred())
      blocks.push_back(operand.deferred().isRoutine() ? AnyBlock : operand.as<uint32_t>());
  }
  return blocks;
}

std::vector<bool> findResumePoints(const Module &module) {
  std::vector<bool> resumes(module.transitions.size());
  bool anywhere = false;
  module.forEachInstruction([&](const Instruction &instruction) {
    for (const uint32_t block : resumesOf(instruction)) {
      if (block == AnyBlock)
        anywhere = true;
      else
        resumes[block] = true;
    }
  });
  if (anywhere)
    std::fill(resumes.begin() + 1, resumes.end(), true);
  return resumes;
}

std::vector<int64_t> findFixedSlots(const Code &code) {
  std::vector<int64_t> slots(code.registers, -1);
  code.forEach([&](const Instruction &instruction) {
    if (instruction.op == Op::Fixed && instruction.result != Register::None)
      slots[static_cast<size_t>(instruction.result)] = instruction.operands[1].as();
  });
  return slots;
}

bool calls(const Module &module, Builtin procedure) {
  bool found = false;
  module.forEachInstruction([&](const Instruction &instruction) {
    found |= instruction.op == Op::Library && instruction.operands[0] == procedure;
  });
  return found;
}

} // namespace gpssc::ir
