// Chooses where future events are kept. See FutureEvents.h for the places.
//
// A GENERATE has one event pending. So have all the ADVANCEs that lie between the SEIZE of one
// facility and its RELEASE, taken together. Any other ADVANCE may hold any number. This reads the
// blocks in their written order, and so only estimates; an event that finds its place full goes to
// the next, and only speed is lost.
#include "gpssc/compiler/passes/Passes.h"

#include <map>
#include <set>

namespace gpssc::passes {
namespace {

using ir::Instruction;
using ir::Op;

/// The blocks that schedule events, each by the block at which its events resume.
struct Sources {
  std::set<int64_t> arrivals, services;
  size_t facilitiesTimed = 0;
  bool anyUnbounded = false;
};

Sources findSources(const ir::Module &module) {
  /// A facility's name, or its number.
  using Facility = std::pair<int64_t, int64_t>;
  std::set<Facility> held, timed;
  Sources sources;
  for (const ir::Code &transition : module.transitions) {
    std::map<ir::Register, Facility> facilities;
    transition.forEach([&](const Instruction &instruction) {
      const auto &operands = instruction.operands;
      const Op op = instruction.op;
      if (op == Op::Make && (operands[2] != NameId::None || !operands[1].isRegister()))
        facilities[instruction.result] = {operands[2].as(),
                                          operands[1].isRegister() ? 0 : operands[1].as()};
      if (op == Op::Seize || op == Op::SeizeQueued || op == Op::Preempt || op == Op::Release) {
        const auto facility = facilities.find(operands[0].reg());
        if (facility != facilities.end() && op == Op::Release)
          held.erase(facility->second);
        else if (facility != facilities.end())
          held.insert(facility->second);
      }
      if (op == Op::Generate && operands[1] != 0.0)
        sources.arrivals.insert(operands[0].as());
      if (op == Op::Advance && held.empty()) {
        sources.anyUnbounded = true;
      } else if (op == Op::Advance) {
        timed.insert(*held.begin());
        sources.services.insert(operands[0].as());
      }
    });
  }
  sources.facilitiesTimed = timed.size();
  return sources;
}

} // namespace

void placeEvents(ir::Module &module) {
  const Sources sources = findSources(module);
  // Each slot costs the dispatcher a branch, so a kind of source gets them only if all of it fits.
  std::map<int64_t, int64_t> arrivalSlots, serviceSlots;
  int64_t slots = 0;
  size_t listed = sources.anyUnbounded ? MaxEventLanes + 1 : 0;
  for (const auto &[blocks, slotOf, pending] :
       {std::tuple(&sources.arrivals, &arrivalSlots, sources.arrivals.size()),
        std::tuple(&sources.services, &serviceSlots, sources.facilitiesTimed)}) {
    if (slots + blocks->size() > MaxEventSlots)
      listed += pending;
    else
      for (const int64_t block : *blocks)
        (*slotOf)[block] = slots++;
  }

  Facts &facts = module.info.facts;
  facts.eventSlots = static_cast<uint8_t>(slots);
  // A list of one is only its head.
  if (listed > 1)
    facts.eventLanes =
        *std::ranges::lower_bound(EventLaneWidths, std::min<size_t>(listed, MaxEventLanes));
  module.forEachCode([&](ir::Code &code) {
    code.forEach([&](Instruction &instruction) {
      if (instruction.op != Op::Generate && instruction.op != Op::Advance)
        return;
      const bool arrives = instruction.op == Op::Generate;
      const auto &slotOf = arrives ? arrivalSlots : serviceSlots;
      if (const auto slot = slotOf.find(instruction.operands[0].as()); slot != slotOf.end()) {
        instruction.op = arrives ? Op::GenerateInSlot : Op::AdvanceInSlot;
        instruction.operands.push_back(slot->second);
      }
    });
  });
}

} // namespace gpssc::passes
