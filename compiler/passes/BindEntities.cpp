// Replaces looking an entity up by its number with a fixed address.
//
// A name that is never assigned keeps the number that it first gets, and no other name or small
// literal has that number. So if every reference to a kind of entity is such a name or literal, no
// two of them can meet, and each gets a slot of its own. A parameter's slot is also its cell.
//
// The name still gets its number when the entity is first reached, since the report shows it.
#include "gpssc/compiler/passes/Passes.h"

#include <llvm/ADT/DenseMap.h>
#include <map>
#include <set>

namespace gpssc::passes {
namespace {

using ir::Instruction;
using ir::Op;

bool isLookup(const Instruction &instruction) {
  return instruction.op == Op::Make || instruction.op == Op::Find;
}

class Binder {
public:
  explicit Binder(ir::Module &module) : module(module) {}

  void run() {
    module.forEachInstruction([&](const Instruction &instruction) { noteEffects(instruction); });
    module.forEachCode([&](const ir::Code &code) { noteReferences(code); });
    assignSlots();
    module.forEachCode([&](ir::Code &code) { rewrite(code); });
  }

private:
  void noteEffects(const Instruction &instruction) {
    const auto &operands = instruction.operands;
    if (instruction.op == Op::NameSet || instruction.op == Op::Integrate)
      assigned.insert(operands[0].as<NameId>());
    if (instruction.op == Op::Select || instruction.op == Op::Count)
      unbound.insert(info(operands[0].as<Attribute>()).kind);
    if (instruction.op != Op::Library)
      return;
    if (operands[0] == Builtin::QueryXNParameter)
      unbound.insert(EntityKind::Parameter);
    if (operands[0] == Builtin::Anova || operands[0] == Builtin::Effects)
      unbound.insert({EntityKind::Matrix, EntityKind::Table});
  }

  /// What a look-up always reaches, if that can be known. A name's number comes from the
  /// instruction just before.
  std::optional<Mention> identify(const ir::BasicBlock &block, size_t position) const {
    const auto &operands = block[position].operands;
    const auto kind = operands[0].as<EntityKind>();
    if (!operands[1].isRegister()) {
      const int64_t number = operands[1].as();
      return number >= 1 && number < FirstNameNumber ? std::optional(Mention{kind, {}, number})
                                                     : std::nullopt;
    }
    const Instruction *numbering = position ? &block[position - 1] : nullptr;
    if (!numbering || numbering->op != Op::NameNumber || numbering->result != operands[1].reg() ||
        numbering->operands[0] != operands[2] || assigned.contains(operands[2].as<NameId>()))
      return std::nullopt;
    return Mention{kind, operands[2].as<NameId>()};
  }

  void noteReferences(const ir::Code &code) {
    for (const ir::BasicBlock &block : code.blocks) {
      for (size_t i = 0; i < block.size(); ++i) {
        if (!isLookup(block[i]))
          continue;
        if (const std::optional<Mention> entity = identify(block, i))
          slots[*entity] = 0;
        else
          unbound.insert(block[i].operands[0].as<EntityKind>());
      }
    }
  }

  /// Parameters sort first, and so get the slots from 0.
  void assignSlots() {
    static_assert(static_cast<int>(EntityKind::Parameter) == 0);
    const auto parameters = std::ranges::count_if(
        slots, [](const auto &entry) { return entry.first.kind == EntityKind::Parameter; });
    if (parameters > MaxCells)
      unbound.insert(EntityKind::Parameter);
    std::erase_if(slots, [&](const auto &entry) { return unbound.contains(entry.first.kind); });
    ModelInfo &model = module.info;
    for (auto &[entity, slot] : slots)
      slot = static_cast<int32_t>(model.fixedEntities++);
    if (!unbound.contains(EntityKind::Parameter)) {
      model.facts.prove(Fact::FixedParameters);
      model.facts.cells = static_cast<uint16_t>(parameters);
    }
    for (Mention &mention : model.mentions) {
      const int64_t number = mention.number ? mention.number : model[mention.name].block;
      if (const auto bound = slots.find(number ? Mention{mention.kind, {}, number} : mention);
          bound != slots.end())
        mention.slot = bound->second;
    }
  }

  void rewrite(ir::Code &code) const {
    std::vector<unsigned> uses(code.registers);
    code.forEach([&](const Instruction &instruction) {
      for (const ir::Operand operand : instruction.operands)
        if (operand.isRegister())
          ++uses[operand.as()];
    });
    // By register: the slot of a parameter, or the cell that is taken from it.
    llvm::DenseMap<int64_t, int32_t> parameterSlots, cells;
    for (ir::BasicBlock &block : code.blocks) {
      ir::BasicBlock rewritten;
      for (size_t i = 0; i < block.size(); ++i) {
        Instruction instruction = block[i];
        auto &operands = instruction.operands;
        const auto result = static_cast<int64_t>(instruction.result);
        for (ir::Operand &operand : operands)
          if (operand.isRegister() && cells.contains(operand.as()))
            operand = cells[operand.as()];

        if (instruction.op == Op::Cell && parameterSlots.contains(operands[0].as())) {
          cells[result] = parameterSlots[operands[0].as()];
          continue;
        }
        const auto entity = isLookup(instruction) ? identify(block, i) : std::nullopt;
        if (!entity || unbound.contains(entity->kind)) {
          rewritten.push_back(std::move(instruction));
          continue;
        }
        if (operands[1].isRegister() && uses[operands[1].as()] == 1)
          rewritten.pop_back();
        const int32_t slot = parameterSlots[result] = slots.at(*entity);
        rewritten.push_back(
            {Op::Fixed, instruction.result, instruction.location, {entity->kind, slot}});
        rewritten.push_back({instruction.op == Op::Make ? Op::Create : Op::Require,
                             ir::Register::None,
                             instruction.location,
                             {entity->kind, entity->number, operands[2], instruction.result}});
      }
      block = std::move(rewritten);
    }
  }

  ir::Module &module;
  std::set<NameId> assigned;
  std::set<EntityKind> unbound;
  std::map<Mention, int32_t> slots;
};

} // namespace

/// DoCommand can reach any entity, and assign any name.
void bindEntities(ir::Module &module) {
  if (!module.info.fixedEntities && !ir::calls(module, Builtin::DoCommand))
    Binder(module).run();
}

} // namespace gpssc::passes
