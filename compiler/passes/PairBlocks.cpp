// Follows what a transaction holds along every path: the queues that it is in, and the facilities
// that it owns.
//
// A queue is paired if nobody joins it twice or departs from it without having joined. It then
// needs no search for the time of joining, which gets a fixed cell of the transaction; queues that
// are never held together use the same one. If all facilities are paired, nothing need count or
// check their owners. This expects one block to a transition, and gives up on a computed jump.
#include "gpssc/compiler/passes/Passes.h"

#include <llvm/ADT/STLExtras.h>
#include <map>
#include <set>

namespace gpssc::passes {
namespace {

using ir::Instruction;
using ir::Op;

/// By slot: true if it is held on every path, and false if only on some.
using Holdings = std::map<int64_t, bool>;
/// Keeps the analysis linear in a model that never gives anything up.
constexpr size_t MostHeld = 32;

bool takes(Op op) {
  return op == Op::JoinQueue || op == Op::Seize || op == Op::SeizeQueued || op == Op::Preempt;
}
bool gives(Op op) { return op == Op::DepartQueue || op == Op::Release; }
bool isAboutQueue(Op op) { return op == Op::JoinQueue || op == Op::DepartQueue; }

class Analysis {
public:
  explicit Analysis(ir::Module &module) : module(module), nodes(module.transitions.size()) {
    for (size_t block = 0; block < nodes.size(); ++block) {
      slots.push_back(ir::findFixedSlots(module.transitions[block]));
      nodes[block].resize(module.transitions[block].blocks.size());
    }
    for (const ir::Routine &routine : module.routines)
      routine.forEach([&](const Instruction &instruction) { sendOn(instruction, {}); });
    while (!pending.empty() && !isLost) {
      const auto [block, label] = pending.extract(pending.begin()).value();
      visit(block, label);
    }
  }

  void apply() {
    if (isLost)
      return;
    Facts &facts = module.info.facts;
    if (facilitiesPaired && facts[Fact::NoInterrupts])
      facts.prove(Fact::PairedFacilities);
    if (!facts[Fact::FixedParameters] || anyQueueComputed || facts.cells + MostHeld > MaxCells)
      return;
    if (unpaired.empty() && facts[Fact::NoGroups] && facts[Fact::NoInterrupts] &&
        facts[Fact::NoRetries])
      facts.prove(Fact::NoExtras);

    // With no side record, its place in the transaction serves as cell -1.
    const int64_t firstCell = facts[Fact::NoExtras] ? -1 : facts.cells;
    const int64_t parameters = facts.cells;
    const auto nextCell = [&](int64_t cell) { return cell < 0 ? parameters : cell + 1; };
    std::map<int64_t, int64_t> cells;
    for (const auto &[queue, others] : heldWith) {
      // One that is held alone is as well off where an unpaired queue would be.
      if (unpaired.contains(queue) || (others.empty() && !facts[Fact::NoExtras]))
        continue;
      int64_t cell = firstCell;
      while (llvm::any_of(others, [&](int64_t q) { return cells.contains(q) && cells[q] == cell; }))
        cell = nextCell(cell);
      cells[queue] = cell;
      facts.cells = std::max(facts.cells, static_cast<uint16_t>(cell + 1));
    }
    for (size_t block = 0; block < nodes.size(); ++block) {
      module.transitions[block].forEach([&](Instruction &instruction) {
        if (!isAboutQueue(instruction.op))
          return;
        if (const auto cell = cells.find(slots[block][instruction.operands[0].as()]);
            cell != cells.end()) {
          instruction.op = instruction.op == Op::JoinQueue ? Op::JoinPaired : Op::DepartPaired;
          instruction.operands[1] = cell->second;
        }
      });
    }
  }

private:
  static bool merge(std::optional<Holdings> &known, const Holdings &held) {
    const std::optional<Holdings> before = known;
    if (!known)
      known = held;
    for (auto &[slot, always] : *known)
      always = always && held.contains(slot) && held.at(slot);
    for (const auto &[slot, always] : held)
      known->try_emplace(slot, false);
    return known != before;
  }

  void flowTo(uint32_t block, size_t label, const Holdings &held) {
    isLost |= block == ir::AnyBlock || held.size() > MostHeld;
    if (!isLost && label < nodes[block].size() && merge(nodes[block][label], held))
      pending.emplace(block, label);
  }

  /// Whoever is linked to any user chain may come out at any UNLINK's destination.
  void flowFromChains() {
    for (const uint32_t block : unlinkTargets)
      if (linked)
        flowTo(block, 0, *linked);
  }

  void sendOn(const Instruction &instruction, const Holdings &held) {
    const Op op = instruction.op;
    const bool creates =
        op == Op::Generate || op == Op::GenerateInSlot || op == Op::Split || op == Op::Integrate;
    const bool displaces = op == Op::Displace || op == Op::DisableFacility || op == Op::Preempt;
    for (size_t i = 0; i < instruction.operands.size() && displaces; ++i)
      isLost |=
          instruction.operandType(i) == ir::Type::Target && instruction.operands[i].deferred();
    for (const uint32_t block : resumesOf(instruction)) {
      if (op != Op::Unlink)
        flowTo(block, 0, creates ? Holdings() : held);
      else if (unlinkTargets.insert(block).second)
        flowFromChains();
    }
    if (op == Op::Goto)
      flowTo(instruction.operands[0].as<uint32_t>(), 0, held);
    if (op == Op::Link && merge(linked, held))
      flowFromChains();
  }

  void noteQueue(const Instruction &instruction, int64_t queue, bool isPaired,
                 const Holdings &held) {
    anyQueueComputed |= queue < 0;
    if (!isPaired || instruction.operands[1] != 1)
      unpaired.insert(queue);
    heldWith.try_emplace(queue);
    for (const auto &[other, always] : held) {
      if (other != queue && heldWith.contains(other)) {
        heldWith[queue].insert(other);
        heldWith[other].insert(queue);
      }
    }
  }

  void visit(uint32_t block, size_t label) {
    Holdings held = nodes[block][label].value_or(Holdings());
    for (const Instruction &instruction : module.transitions[block].blocks[label]) {
      const Op op = instruction.op;
      if (takes(op) || gives(op)) {
        const int64_t slot = slots[block][instruction.operands[0].as()];
        const bool isPaired = slot >= 0 && (takes(op) ? held.insert_or_assign(slot, true).second
                                                      : held.contains(slot) && held[slot]);
        if (isAboutQueue(op))
          noteQueue(instruction, slot, isPaired, held);
        else
          facilitiesPaired &= isPaired;
        if (gives(op))
          held.erase(slot);
      }
      if (op == Op::SeizeQueued)
        noteQueue(instruction, slots[block][instruction.operands[2].as()], false, held);
      if (op == Op::Terminate || op == Op::Assemble)
        for (const auto &[slot, always] : held)
          facilitiesPaired &= heldWith.contains(slot);
      sendOn(instruction, held);
      for (size_t i = 0; i < instruction.operands.size(); ++i)
        if (instruction.operandType(i) == ir::Type::Label)
          flowTo(block, instruction.operands[i].as(), held);
    }
  }

  ir::Module &module;
  /// By block and label: what is held on entry, once something reaches it.
  std::vector<std::vector<std::optional<Holdings>>> nodes;
  std::vector<std::vector<int64_t>> slots;
  std::set<std::pair<uint32_t, size_t>> pending;
  std::optional<Holdings> linked;
  std::set<uint32_t> unlinkTargets;

  /// For every queue, those that may be held at the same time.
  std::map<int64_t, std::set<int64_t>> heldWith;
  std::set<int64_t> unpaired;
  bool facilitiesPaired = true, anyQueueComputed = false, isLost = false;
};

} // namespace

void pairBlocks(ir::Module &module) { Analysis(module).apply(); }

} // namespace gpssc::passes
