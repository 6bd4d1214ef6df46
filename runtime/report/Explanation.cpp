#include "gpssc/runtime/report/Explanation.h"

#include "gpssc/runtime/common/Excerpt.h"
#include "gpssc/runtime/core/Lookup.h"
#include "gpssc/runtime/core/Moves.h"
#include "gpssc/runtime/library/Command.h"
#include "gpssc/runtime/report/Chains.h"
#include "gpssc/runtime/report/Wording.h"

#include <fmt/format.h>

namespace gpssc::rt {
namespace {

constexpr size_t LongestNote = 400;

/// Nothing for a word that is no name or SNA, or that could be read only by running the model's
/// code again.
std::optional<Value> presentValue(Simulation &sim, std::string_view word, bool readsNames) {
  if (const NameId name = sim.model.findName(word); name != NameId::None) {
    const Value value = sim.names[static_cast<size_t>(name)].value;
    const bool isLabel = sim.model.info[name].block != 0;
    return readsNames && !isLabel && !value.isAbsent() ? std::optional(value) : std::nullopt;
  }
  try {
    const Sna sna = parseSna(sim.model, word);
    using enum Attribute;
    if (info(sna.attribute).isAtomic || std::ranges::count(std::array{V, BV, FN}, sna.attribute))
      return std::nullopt;
    return observe(sim, sna, findSubject(sim, sna.subject));
  } catch (const CommandError &) {
    return std::nullopt;
  } catch (const Fault &) {
    return std::nullopt;
  }
}

/// The names and SNAs that are written on a line, with their values.
std::string listValues(Simulation &sim, SourceLocation location) {
  const ModelInfo &model = sim.model.info;
  // A file with no blocks may be C++, whose x1 is no SNA.
  const auto fileOf = [](const BlockInfo &block) { return block.location.file; };
  if (!std::ranges::count(model.blocks, location.file, fileOf))
    return "";
  // In a procedure, a temporary may hide the name that it is spelt like.
  const bool readsNames =
      model.procedures.empty() || std::ranges::any_of(model.blocks, [&](const BlockInfo &block) {
        return block.location.file == location.file && block.location.line == location.line;
      });
  const std::string_view line = statementAt(model, {location.line, 1, location.file});
  const auto isInWord = [](char c) { return isNameCharacter(c) || c == '$' || c == '&'; };
  std::vector<std::string> items;
  for (size_t start = 0, end = 0; start < std::min(line.size(), LongestNote);
       start = std::max(end, start + 1)) {
    if (line[start] == '"' || line[start] == '\'') {
      end = std::min(line.find(line[start], start + 1), line.size()) + 1;
      continue;
    }
    end = std::find_if_not(line.begin() + start, line.end(), isInWord) - line.begin();
    std::string_view word = line.substr(start, end - start);
    // GPSS/H writes Q(LINE). The search goes on inside the brackets.
    if (!word.empty() && line.substr(end).starts_with('('))
      word = line.substr(start, std::min(line.find(')', end), line.size()) + 1 - start);
    if (const std::optional<Value> value = presentValue(sim, word, readsNames))
      if (std::string item = fmt::format("{} = {}", word, brief(*value));
          !std::ranges::count(items, item))
        items.push_back(std::move(item));
  }
  return fmt::to_string(fmt::join(items, ", "));
}

/// Empty if there is nothing to say.
std::string describeTransaction(const Simulation &sim, const Transaction &x) {
  std::vector<std::string> clauses, owned;
  const ModelInfo &model = sim.model.info;
  if (x.family(model.facts) != x.number && !hasBlock(model, Verb::Adopt))
    clauses.push_back(fmt::format("descends by SPLIT from transaction {}", x.family(model.facts)));
  if (x.priority)
    clauses.push_back(fmt::format("has priority {}", x.priority));
  for (const Entity *facility : sortedEntities(sim, EntityKind::Facility))
    if (static_cast<const Facility *>(facility)->owner == &x)
      owned.push_back(nounAndName(sim, *facility));
  if (!owned.empty())
    clauses.push_back(fmt::format("owns {}", fmt::join(owned, ", ")));
  const std::string parameters = listParameters(sim, sortedEntities(sim, EntityKind::Parameter), x);
  if (!parameters.empty())
    clauses.push_back("carries " + parameters);
  return fmt::to_string(fmt::join(clauses, " and "));
}

/// A DEPART from an empty queue most often misspells one of these.
std::string listOccupiedQueues(const Simulation &sim) {
  std::vector<std::string> names;
  for (const Entity *queue : sortedEntities(sim, EntityKind::Queue))
    if (static_cast<const Queue *>(queue)->content)
      names.push_back(label(sim, *queue));
  return fmt::to_string(fmt::join(names, ", "));
}

std::string_view adviceFor(FaultKind kind) {
  static constexpr std::string_view Advice[] = {
#define FAULT(Id, Message, ...) std::string_view(__VA_ARGS__),
#include "gpssc/language/Faults.def"
  };
  return Advice[static_cast<size_t>(kind)];
}

} // namespace

std::vector<Note> investigate(Simulation &sim, const Fault &fault) {
  using enum FaultKind;
  if (fault.kind == OutOfMemory)
    return {};
  if (fault.kind == NothingToMove || fault.kind == TooManyTransactions ||
      fault.kind == TooManyEvents) {
    std::vector<Note> notes = describeWaits(sim);
    if (notes.empty() && fault.kind == NothingToMove)
      notes.push_back({hasBlock(sim.model.info, Verb::Generate)
                           ? "no transaction is left, and no GENERATE will make another"
                           : "the model has no GENERATE block to make a transaction"});
    return notes;
  }
  std::vector<Note> notes;
  if (const std::string values = listValues(sim, fault.location); !values.empty())
    notes.push_back({"here " + shortened(values, LongestNote)});
  if (const Transaction *x = fault.transaction
                                 ? findTransaction(sim, static_cast<int64_t>(fault.transaction))
                                 : nullptr)
    if (const std::string text = describeTransaction(sim, *x); !text.empty())
      notes.push_back({fmt::format("transaction {} {}", x->number, shortened(text, LongestNote))});
  if (const std::string queues = fault.kind == QueueUnderflow ? listOccupiedQueues(sim) : "";
      !queues.empty())
    notes.push_back({"the queues that are not empty: " + shortened(queues, LongestNote)});
  return notes;
}

std::string describe(const Model &model, const Fault &fault, std::span<const Note> notes,
                     bool colour) {
  const std::span files(model.info.files);
  std::string text = formatMessage(files, fault.location, "error", fault.message, colour);
  text += formatMessage(
      "note",
      fmt::format("at clock {:.14g}{}", fault.clock,
                  fault.transaction ? fmt::format(", transaction {}", fault.transaction) : ""),
      colour);
  for (const Note &note : notes)
    text += note.location.line ? formatMessage(files, note.location, "note", note.text, colour)
                               : formatMessage("note", note.text, colour);
  if (const std::string_view advice = adviceFor(fault.kind); !advice.empty())
    text += formatMessage("help", advice, colour);
  return text;
}

} // namespace gpssc::rt
