// Compares the module before the passes with the one after them. What they achieved comes first,
// and then, in the order of the source, each line that kept a slower path in the code.
#include "gpssc/compiler/inspect/Inspect.h"
#include "gpssc/compiler/passes/Passes.h"
#include "gpssc/runtime/common/Excerpt.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <map>
#include <set>

namespace gpssc::inspect {
namespace {

using ir::Instruction;
using ir::Op;

struct FactWords {
  Fact fact;
  /// What the fact saves, and what a line that breaks it costs.
  std::string_view gain, loss;
};
constexpr FactWords Words[] = {
    {Fact::OnePriority, "all transactions have one priority, so chains are plain queues",
     "this can give a priority other than 0, so chains are kept sorted"},
    {Fact::NoInterrupts, "nothing is preempted or made unavailable, so no block checks for that",
     "this can interrupt a facility or close a storage, so SEIZE, ENTER and ADVANCE check for "
     "that"},
    {Fact::NoRetries, "no block waits on a condition, so a change wakes nobody",
     "a transaction can wait here for a condition, so each change of an entity looks for waiters"},
    {Fact::BlocksUnread, "no block's counts are read, so blocks can share counters",
     "this reads a block's counts, so every block keeps its own"},
    {Fact::NoFamilies, "nothing is split, so no assembly sets are kept",
     "this changes an assembly set, so every transaction keeps one"},
    {Fact::FixedParameters, "every parameter has its place inside the transaction", ""},
    {Fact::NoQueueTables, "no table records a queue's waits, so DEPART looks for none",
     "this can attach a table to a queue, so every DEPART looks for one"},
    {Fact::Unmonitored, "nothing traces, steps or stops the run, so no block checks for that",
     "this traces, steps or stops the run, so every block checks for that"},
    {Fact::NoIntegration, "nothing is integrated, so the clock jumps from event to event",
     "this variable is integrated, so the clock moves in steps"},
    {Fact::FixedStreams, "each distribution draws on one stream, so none checks which",
     "this computes its stream, so every distribution checks which it is"},
    {Fact::NoGroups, "no transaction joins a group, so none is reached through one",
     "this makes a group, so every transaction notes which chain it is on"},
    {Fact::RefusalsUnread, "no TRANSFER SIM asks about refusals, so none is noted",
     "this asks whether the transaction was refused, so every refusal is noted"},
    {Fact::NoLookups, "no transaction is looked up by its number, so none is indexed",
     "this finds a transaction by its number, so a large run keeps an index of them"},
    {Fact::PairedFacilities, "each SEIZE is paired with its RELEASE, so no owner is checked", ""},
    {Fact::NoExtras, "each QUEUE is paired with its DEPART, and no transaction has a side record",
     ""},
};

std::string counted(size_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

class Explainer {
public:
  Explainer(const ir::Module &plain, const ir::Module &optimised, bool colour)
      : plain(plain), optimised(optimised), model(optimised.info), colour(colour) {}

  std::string explain(std::span<const std::vector<uint32_t>> groups) {
    facts();
    entities();
    variables();
    waiters();
    events();
    code(groups);
    for (const auto &[place, message] : obstacles)
      text += formatMessage(model.files, place.second, "remark", message, colour);
    return std::move(text);
  }

private:
  using Test = llvm::function_ref<bool(const Instruction &)>;
  /// By file and line, the first place on each.
  using Lines = std::map<std::pair<uint16_t, uint32_t>, SourceLocation>;

  static Lines linesWith(const ir::Module &module, Test test) {
    Lines lines;
    module.forEachInstruction([&](const Instruction &instruction) {
      if (test(instruction))
        lines.try_emplace({instruction.location.file, instruction.location.line},
                          instruction.location);
    });
    return lines;
  }

  static std::string listed(const Lines &lines) {
    constexpr size_t MostListed = 8;
    std::vector<uint32_t> numbers;
    for (const auto &[line, place] : lines)
      numbers.push_back(place.line);
    const size_t shown = std::min(numbers.size(), MostListed);
    return fmt::format("line{} {}{}", numbers.size() > 1 ? "s" : "",
                       fmt::join(std::span(numbers).first(shown), ", "),
                       shown < numbers.size() ? fmt::format(" and {} more", numbers.size() - shown)
                                              : "");
  }

  void achieved(std::string_view message) {
    text += formatMessage(model.files, {}, "remark", message, colour);
  }

  void blame(Lines lines, std::string_view message) {
    if (lines.empty())
      return;
    const SourceLocation first = lines.extract(lines.begin()).mapped();
    obstacles.emplace(std::pair(first.file, first),
                      fmt::format("{}{}", message,
                                  lines.empty() ? "" : fmt::format(" (also {})", listed(lines))));
  }

  void facts() {
    for (const auto &[fact, gain, loss] : Words) {
      const std::string name = fmt::format(" [{}]", FactNames[static_cast<size_t>(fact)].spelling);
      if (model.facts[fact])
        achieved(std::string(gain) + name);
      else
        blame(
            linesWith(plain, [&](const Instruction &i) { return passes::factBrokenBy(i) == fact; }),
            std::string(loss) + name);
    }
  }

  void entities() {
    if (model.fixedEntities)
      achieved(counted(model.fixedEntities, "entity has a fixed address, and is",
                       "entities have fixed addresses, and are") +
               " never looked up");
    const Lines commands = linesWith(plain, [](const Instruction &i) {
      return i.op == Op::Library && i.operands[0] == Builtin::DoCommand;
    });
    if (!commands.empty())
      return blame(commands, "DoCommand can reach any entity, so all are looked up by number");

    std::set<NameId> assigned;
    std::set<EntityKind> lookedUp;
    optimised.forEachInstruction([&](const Instruction &i) {
      if (i.op == Op::NameSet || i.op == Op::Integrate)
        assigned.insert(i.operands[0].as<NameId>());
      if (i.op == Op::Make || i.op == Op::Find)
        lookedUp.insert(i.operands[0].as<EntityKind>());
    });
    for (const EntityKind kind : lookedUp) {
      const auto looksUp = [&](const Instruction &i) {
        return (i.op == Op::Make || i.op == Op::Find) && i.operands[0] == kind;
      };
      const Lines computing = linesWith(optimised, [&](const Instruction &i) {
        if (i.op == Op::Select || i.op == Op::Count)
          return info(i.operands[0].as<Attribute>()).kind == kind;
        return looksUp(i) && i.operands[1].isRegister() &&
               (i.operands[2] == NameId::None || assigned.contains(i.operands[2].as<NameId>()));
      });
      const std::string_view noun = info(kind).noun;
      if (computing.empty())
        blame(linesWith(optimised, looksUp), fmt::format("this {} is looked up by number", noun));
      else
        blame(computing, fmt::format("only the run can tell which {0} this is, so every {0} is "
                                     "looked up by number",
                                     noun));
    }
  }

  void variables() {
    blame(linesWith(optimised, [](const Instruction &i) { return i.op == Op::VariableValue; }),
          "this variable is called through a pointer, since it has no fixed address or has several "
          "definitions");
  }

  void waiters() {
    const Lines joint =
        linesWith(optimised, [](const Instruction &i) { return i.op == Op::RetryInConvoy; });
    if (!joint.empty())
      achieved(fmt::format("those who wait at {} try again in convoys", listed(joint)));
    blame(linesWith(optimised, [](const Instruction &i) { return i.op == Op::Retry; }),
          "each change makes everybody who waits here try again, since one's failure says nothing "
          "of the next");
  }

  void events() {
    const Lines slotted = linesWith(optimised, [](const Instruction &i) {
      return i.op == Op::GenerateInSlot || i.op == Op::AdvanceInSlot;
    });
    if (!slotted.empty())
      achieved(fmt::format("the events of {} have slots of their own, and need no sorting",
                           listed(slotted)));
    blame(
        linesWith(optimised,
                  [](const Instruction &i) { return i.op == Op::Generate || i.op == Op::Advance; }),
        fmt::format("these events go to a sorted list: there are {} slots, each for a GENERATE or "
                    "an ADVANCE that holds a facility",
                    MaxEventSlots));
  }

  void code(std::span<const std::vector<uint32_t>> groups) {
    const auto blocks = std::span(optimised.transitions).subspan(1, model.blockCount());
    achieved(fmt::format("{} as {}", counted(blocks.size(), "block runs", "blocks run"),
                         counted(blocks.size() - std::ranges::count_if(blocks, &ir::Code::empty),
                                 "transition", "transitions")));
    for (const std::vector<uint32_t> &group : groups) {
      if (group.size() == 1 || group.back() > model.blockCount())
        continue;
      Lines lines;
      for (const uint32_t block : group) {
        const SourceLocation place = model.blocks[block].location;
        lines.try_emplace({place.file, place.line}, place);
      }
      achieved(fmt::format("the transitions at {} differ only in constants, and share their code",
                           listed(lines)));
    }
  }

  const ir::Module &plain, &optimised;
  const ModelInfo &model;
  bool colour;
  std::string text;
  std::multimap<std::pair<uint16_t, SourceLocation>, std::string> obstacles;
};

} // namespace

std::string explainPasses(const ir::Module &plain, const ir::Module &optimised,
                          std::span<const std::vector<uint32_t>> groups, bool colour) {
  return Explainer(plain, optimised, colour).explain(groups);
}

} // namespace gpssc::inspect
