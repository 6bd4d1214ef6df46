// Finds the transitions that differ only in their constants, as the stations of a line do.
//
// Such a group is compiled once, to a function that reads those constants from a row of a table.
// That is less to compile and to cache and, above all, the CPU no longer has to guess at each event
// which station's code comes next.
#include "gpssc/compiler/codegen/Codegen.h"

#include <map>

namespace gpssc::codegen {
namespace {

using ir::Type;

/// Fewer are better off with their constants folded.
constexpr size_t SmallestGroup = 4;

bool mayDiffer(const ir::Instruction &instruction, size_t index) {
  if (instruction.op == ir::Op::GenerateInSlot || instruction.op == ir::Op::AdvanceInSlot)
    return false;
  if (instruction.op == ir::Op::Foreign && index == 0)
    return false;
  constexpr std::array Data{Type::Number, Type::Value, Type::Integer, Type::Resume,
                            Type::Block,  Type::Entry, Type::Target,  Type::Thunk,
                            Type::Text,   Type::Name,  Type::Draw};
  return !instruction.operands[index].isRegister() &&
         std::ranges::count(Data, instruction.operandType(index));
}

std::vector<int64_t> shapeOf(const ir::Code &code) {
  std::vector<int64_t> shape{code.locals};
  code.forEach([&](const ir::Instruction &instruction) {
    shape.insert(shape.end(),
                 {static_cast<int64_t>(instruction.op), static_cast<int64_t>(instruction.result),
                  std::ssize(instruction.operands)});
    for (size_t i = 0; i < instruction.operands.size(); ++i)
      shape.insert(shape.end(), {instruction.operands[i].isRegister(),
                                 mayDiffer(instruction, i) ? 0 : instruction.operands[i].as()});
  });
  return shape;
}

} // namespace

std::vector<std::vector<uint32_t>> groupTransitions(const ir::Module &module, bool shares) {
  std::map<std::vector<int64_t>, std::vector<uint32_t>> byShape;
  for (uint32_t block = 1; block < module.transitions.size(); ++block)
    if (const ir::Code &code = module.transitions[block]; !code.empty())
      byShape[shares ? shapeOf(code) : std::vector<int64_t>{block}].push_back(block);

  std::vector<std::vector<uint32_t>> groups;
  for (auto &[shape, blocks] : byShape) {
    if (blocks.size() >= SmallestGroup)
      groups.push_back(std::move(blocks));
    else
      for (const uint32_t block : blocks)
        groups.push_back({block});
  }
  std::ranges::sort(groups);
  return groups;
}

} // namespace gpssc::codegen
