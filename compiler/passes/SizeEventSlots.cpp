// Chooses how many future events to keep in the short sorted array: fewer are quicker.
//
// A GENERATE has one event pending. So have all the ADVANCEs that lie between the SEIZE of one
// facility and its RELEASE, taken together. Any other ADVANCE may hold any number. This reads the
// blocks in their written order, and so only estimates; if it is too low, the runtime moves to its
// calendar, and only speed is lost.
#include "gpssc/compiler/passes/Passes.h"

#include <map>
#include <set>

namespace gpssc::passes {

using ir::Op;

void sizeEventSlots(ir::Module &module) {
  /// A facility's name, or its number.
  using Facility = std::pair<int64_t, int64_t>;
  std::set<Facility> held, timed;
  size_t generators = 0;
  bool isUnbounded = false;

  for (const ir::Code &transition : module.transitions) {
    std::map<ir::Register, Facility> facilities;
    transition.forEach([&](const ir::Instruction &instruction) {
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
      generators += op == Op::Arrive;
      if (op == Op::Advance && held.empty())
        isUnbounded = true;
      else if (op == Op::Advance)
        timed.insert(*held.begin());
    });
  }
  const size_t pending = isUnbounded ? MaxEventSlots : generators + timed.size();
  module.info.facts.eventSlots =
      *std::ranges::lower_bound(EventSlotWidths, std::min<size_t>(pending, MaxEventSlots));
}

} // namespace gpssc::passes
