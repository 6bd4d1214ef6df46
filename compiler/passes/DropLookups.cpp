// Removes the check that a fixed entity exists wherever every path has already reached it.
//
// Entities are never destroyed, so what exists where an operation sends a transaction on, even some
// other transaction and much later, still exists when it arrives. That makes this one forward
// must-analysis over the whole model: from the commands, through priming, along every transition.
#include "gpssc/compiler/passes/Passes.h"

#include <llvm/ADT/BitVector.h>
#include <set>

namespace gpssc::passes {
namespace {

using ir::Instruction;
using ir::Op;

bool isCheck(const Instruction &instruction) {
  return instruction.op == Op::Create || instruction.op == Op::Require;
}

class Analysis {
public:
  explicit Analysis(ir::Module &module) : routineCount(module.routines.size()) {
    module.forEachCode([&](ir::Code &code) {
      units.push_back({&code, ir::findFixedSlots(code), nodes.size()});
      for (ir::BasicBlock &block : code.blocks)
        nodes.push_back({&block, units.size() - 1});
    });
    for (size_t routine = 0; routine < routineCount; ++routine)
      if (routine != ModelInfo::PrimeRoutine)
        flowInto(units[routine].entry, llvm::BitVector(module.info.fixedEntities));
    const std::vector<bool> resumes = findResumePoints(module);
    resumesAnywhere = std::all_of(resumes.begin() + 1, resumes.end(), std::identity());
    while (!pending.empty())
      visit(pending.extract(pending.begin()).value());
  }

  void removeChecks() {
    for (Node &node : nodes) {
      if (!node.existing)
        continue;
      std::erase_if(*node.block, [&](const Instruction &instruction) {
        const int64_t slot = checkedSlot(node, instruction);
        const bool exists = slot >= 0 && node.existing->test(slot);
        if (slot >= 0)
          node.existing->set(slot);
        return exists;
      });
    }
  }

private:
  struct Unit {
    const ir::Code *code;
    std::vector<int64_t> slots;
    size_t entry;
  };
  struct Node {
    ir::BasicBlock *block;
    size_t unit;
    /// On entry. Absent until something reaches the node.
    std::optional<llvm::BitVector> existing;
  };

  int64_t checkedSlot(const Node &node, const Instruction &instruction) const {
    return isCheck(instruction) ? units[node.unit].slots[instruction.operands[3].as()] : -1;
  }

  void flowInto(size_t index, const llvm::BitVector &existing) {
    std::optional<llvm::BitVector> &known = nodes[index].existing;
    if (known && !known->test(existing))
      return;
    known = known ? *known &= existing : existing;
    pending.insert(index);
  }

  void flowToBlock(size_t block, const llvm::BitVector &existing) {
    if (const Unit &unit = units[routineCount + block]; !unit.code->empty())
      flowInto(unit.entry, existing);
  }

  /// What exists before any run begins is all that is known where a computed jump can land.
  void flowToRun(const llvm::BitVector &existing) {
    flowInto(units[ModelInfo::PrimeRoutine].entry, existing);
    for (size_t block = 1; resumesAnywhere && routineCount + block < units.size(); ++block)
      flowToBlock(block, existing);
  }

  void visit(size_t index) {
    const Node &node = nodes[index];
    llvm::BitVector existing = node.existing.value_or(llvm::BitVector());
    for (const Instruction &instruction : *node.block) {
      const Op op = instruction.op;
      if (const int64_t slot = checkedSlot(node, instruction); slot >= 0)
        existing.set(slot);
      // The command line can start a run after the last of the model's commands.
      if (op == Op::Start || op == Op::Step || op == Op::Continue ||
          (op == Op::Return && node.unit == ModelInfo::CommandsRoutine))
        flowToRun(existing);
      if (op == Op::Goto)
        flowToBlock(instruction.operands[0].as(), existing);
      for (const uint32_t block : resumesOf(instruction))
        if (block != ir::AnyBlock)
          flowToBlock(block, existing);
      for (size_t i = 0; i < instruction.operands.size(); ++i)
        if (instruction.operandType(i) == ir::Type::Label)
          flowInto(units[node.unit].entry + instruction.operands[i].as(), existing);
    }
  }

  size_t routineCount;
  bool resumesAnywhere = false;
  /// The routines, then the transitions.
  std::vector<Unit> units;
  std::vector<Node> nodes;
  std::set<size_t> pending;
};

} // namespace

void dropLookups(ir::Module &module) { Analysis(module).removeChecks(); }

} // namespace gpssc::passes
