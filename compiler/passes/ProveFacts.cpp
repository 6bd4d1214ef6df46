// Each fact holds unless some operation in the model can break it.
#include "gpssc/compiler/passes/Passes.h"

namespace gpssc::passes {

using ir::Op;

std::optional<Fact> factBrokenBy(const ir::Instruction &instruction) {
  const auto &operands = instruction.operands;
  const auto onlyIf = [](bool breaks, Fact fact) {
    return breaks ? std::optional(fact) : std::nullopt;
  };
  switch (instruction.op) {
  case Op::Generate:
  case Op::GenerateInSlot: return onlyIf(operands[2] != 0, Fact::OnePriority);
  case Op::SetPriority: return onlyIf(operands[0] != 0, Fact::OnePriority);
  case Op::AlterMembers: return onlyIf(!operands[5].deferred(), Fact::OnePriority);
  case Op::Preempt:
  case Op::SeizeIfFree:
  case Op::DisableFacility:
  case Op::SetStorageOpen: return Fact::NoInterrupts;
  case Op::Retry:
  case Op::RetryInConvoy: return Fact::NoRetries;
  case Op::Make:
  case Op::Fixed: return onlyIf(operands[0] == EntityKind::Location, Fact::BlocksUnread);
  case Op::Select:
  case Op::Count:
    return onlyIf(info(operands[0].as<Attribute>()).kind == EntityKind::Location,
                  Fact::BlocksUnread);
  case Op::Split:
  case Op::Adopt: return Fact::NoFamilies;
  case Op::AttachTable: return Fact::NoQueueTables;
  case Op::Sample: return onlyIf(operands[2].isRegister(), Fact::FixedStreams);
  case Op::JoinGroup: return Fact::NoGroups;
  case Op::WasDelayed: return Fact::RefusalsUnread;
  case Op::Displace: return Fact::NoLookups;
  case Op::Library:
    return operands[0] == Builtin::QueryXNParameter
               ? Fact::NoLookups
               : onlyIf(operands[0] == Builtin::DoCommand, Fact::NoQueueTables);
  case Op::SetTrace:
  case Op::Step:
  case Op::Stop: return Fact::Unmonitored;
  case Op::Integrate: return Fact::NoIntegration;
  default: return std::nullopt;
  }
}

void proveFacts(ir::Module &module) {
  Facts broken;
  for (const Fact forLaterPasses : {Fact::FixedParameters, Fact::PairedFacilities, Fact::NoExtras})
    broken.prove(forLaterPasses);
  module.forEachInstruction([&](const ir::Instruction &instruction) {
    if (const std::optional<Fact> fact = factBrokenBy(instruction))
      broken.prove(*fact);
  });
  for (size_t i = 0; i < static_cast<size_t>(Fact::Rescans); ++i)
    if (!broken[static_cast<Fact>(i)])
      module.info.facts.prove(static_cast<Fact>(i));
}

} // namespace gpssc::passes
