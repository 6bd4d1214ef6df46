// Compares the operations on each entity: QUEUE needs DEPART, and what is read needs something to
// change it. A misspelt name shows up here, since GPSS makes a new entity of it.
#include "gpssc/compiler/sema/Mistakes.h"

#include <llvm/ADT/STLExtras.h>

namespace gpssc::sema {
namespace {

using Filter = llvm::function_ref<bool(const Use &)>;

/// The entities that some set of uses reaches.
class EntitySet {
public:
  EntitySet(std::span<const Use> uses, Filter wanted) {
    for (const Use &use : uses) {
      if (wanted(use)) {
        members.try_emplace(use.identity(), use);
        isOpen |= use.isOpen;
      }
    }
  }

  bool mayHold(const Use &use) const {
    return isOpen || (use.isOpen && !members.empty()) || members.contains(use.identity());
  }

  /// The first use of each.
  std::map<std::pair<int64_t, NameId>, Use> members;

private:
  bool isOpen = false;
};

bool onlyReads(const Use &use) {
  return use.op == Op::Read || use.op == Op::GetSavevalue || use.op == Op::GetCell;
}

class UseChecker {
public:
  explicit UseChecker(Context &context)
      : context(context), model(context.module.info), uses(findUses(context)) {}

  void check() {
    using enum EntityKind;
    checkPair(Queue, Op::JoinQueue, Op::DepartQueue, Verb::Queue, Verb::Depart,
              "the queue only grows; add one where the wait ends");
    checkPair(Facility, Op::Seize, Op::Release, Verb::Seize, Verb::Release,
              "the facility never serves a second transaction; add one where the service ends");
    checkPair(Storage, Op::EnterStorage, Op::LeaveStorage, Verb::Enter, Verb::Leave,
              "the storage fills up for good; add one where the service ends");
    if (context.givesCommands)
      return;
    checkDefinitions();
    checkRead(Parameter, "sets it; ASSIGN it first");
    checkRead(Savevalue, "sets it, so it is always 0");
    checkRead(Switch, "sets it, so it is always reset");
    for (const EntityKind kind : {Facility, Queue, UserChain})
      checkRead(kind, "uses it");
  }

private:
  std::string suggest(const Use &use, const EntitySet &candidates) const {
    if (use.name == NameId::None)
      return "";
    std::set<NameId> names;
    for (const auto &[identity, member] : candidates.members)
      names.insert(member.name);
    return context.suggest(model[use.name].spelling,
                           [&](const Symbol &symbol) { return names.contains(symbol.id); });
  }

  void checkPair(EntityKind kind, Op takes, Op gives, Verb taking, Verb giving,
                 std::string_view consequence) {
    const EntitySet taken(uses, [&](const Use &use) {
      return kind == EntityKind::Facility ? use.kind == kind && use.takesFacility()
                                          : use.op == takes;
    });
    const EntitySet given(uses, [&](const Use &use) { return use.op == gives; });
    // A name that is offered as the mend of another needs no warning of its own.
    std::set<std::string> hints;
    for (const auto &[identity, use] : given.members) {
      if (taken.mayHold(use))
        continue;
      const std::string hint = suggest(use, taken);
      hints.insert(hint);
      const Verb verb = verbOf(use) == Verb::Return ? Verb::Preempt : taking;
      context.report(use.location, diag::NeverTaken, info(verb).spelling, use.label(model), hint);
    }
    for (const auto &[identity, use] : taken.members) {
      const auto offersIt = [&, name = use.label(model)](const std::string &hint) {
        return hint.ends_with(' ' + name + '?');
      };
      if (!given.mayHold(use) && std::ranges::none_of(hints, offersIt))
        context.report(use.location, diag::MissingBlock,
                       info(verbOf(use) == Verb::Preempt ? Verb::Return : giving).spelling,
                       use.label(model), consequence);
    }
  }

  std::optional<Verb> verbOf(const Use &use) const {
    return use.block ? std::optional(model.blocks[use.block].verb) : std::nullopt;
  }

  void checkDefinitions() {
    const EntitySet entered(uses, [](const Use &use) { return use.op == Op::EnterStorage; });
    for (const auto &[identity, use] :
         EntitySet(uses, [](const Use &u) { return u.op == Op::Seize; }).members)
      if (use.name != NameId::None && !entered.mayHold(use) && !model.facts[Fact::NumbersByClass] &&
          context.symbol(model[use.name].spelling).defines.contains(EntityKind::Storage))
        context.report(use.location, diag::StorageSeized, use.label(model));

    const EntitySet filled(
        uses, [](const Use &use) { return use.op == Op::Tabulate || use.op == Op::AttachTable; });
    for (const auto &[identity, use] :
         EntitySet(uses, [](const Use &u) { return u.op == Op::DefineTable; }).members)
      if (!filled.mayHold(use) && model.blockCount())
        context.report(use.location, diag::MissingBlock, "TABULATE", use.label(model),
                       "the table stays empty; add one where its argument is to be recorded");
  }

  void checkRead(EntityKind kind, std::string_view lack) {
    const auto isOfKind = [&](bool reads) {
      return [=](const Use &use) { return use.kind == kind && onlyReads(use) == reads; };
    };
    const EntitySet changed(uses, isOfKind(false)), read(uses, isOfKind(true));
    for (const auto &[identity, use] : read.members) {
      if (use.isOpen || changed.mayHold(use))
        continue;
      const std::string hint = suggest(use, changed);
      context.report(use.location, diag::NeverSet, info(kind).noun, use.label(model),
                     hint.empty() ? lack : lack.substr(0, lack.find(';')), hint);
    }
  }

  Context &context;
  const ModelInfo &model;
  std::vector<Use> uses;
};

} // namespace

std::string Use::label(const ModelInfo &model) const {
  if (name != NameId::None)
    return model[name].spelling;
  return number ? std::to_string(model.writtenNumber(kind, number)) : "for it";
}

std::vector<Use> findUses(Context &context) {
  const ir::Module &module = context.module;
  std::vector<Use> uses;
  const auto search = [&](const ir::Code &code, uint32_t block) {
    std::map<ir::Register, Use> entities;
    code.forEach([&](const ir::Instruction &instruction) {
      const auto &operands = instruction.operands;
      if (instruction.op == Op::Make || instruction.op == Op::Find) {
        const auto name = operands[2].as<NameId>();
        const int64_t number = operands[1].isRegister() ? 0 : operands[1].as();
        const bool isOpen = !number && (name == NameId::None ||
                                        context.symbol(module.info[name].spelling).isAssigned);
        entities[instruction.result] = {
            operands[0].as<EntityKind>(), {}, block, instruction.location, name, number, isOpen};
        return;
      }
      for (const Operand operand : operands) {
        const auto entity = operand.isRegister() ? entities.find(operand.reg()) : entities.end();
        if (entity == entities.end())
          continue;
        if (instruction.op == Op::Cell) {
          entities[instruction.result] = entity->second;
        } else {
          uses.push_back(entity->second);
          uses.back().op = instruction.op;
        }
      }
    });
  };
  for (uint32_t block = 1; block < module.transitions.size(); ++block)
    search(module.transitions[block], block);
  for (const ir::Routine &routine : module.routines)
    search(routine, 0);
  return uses;
}

void checkUses(Context &context) { UseChecker(context).check(); }

} // namespace gpssc::sema
