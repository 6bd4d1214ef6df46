#include "gpssc/runtime/experiment/Plan.h"

#include "gpssc/runtime/common/Excerpt.h"
#include "gpssc/runtime/experiment/Tally.h"
#include "gpssc/runtime/library/Procedures.h"

#include <cmath>
#include <fmt/format.h>
#include <ranges>

namespace gpssc::rt {
namespace {

constexpr uint64_t MostPoints = 1'000'000;

template <class... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> format, Values &&...values) {
  throw UsageError(fmt::format(format, std::forward<Values>(values)...));
}

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(text, separator))
    parts.push_back(trim({part.begin(), part.end()}));
  return parts;
}

/// Such as S$Clerks or X1.
std::string qualifiedName(const SettingInfo &setting) {
  return fmt::format("{}{}{}", SettingKinds[setting.kind].spelling,
                     isDigit(setting.target[0]) ? "" : "$", setting.target);
}

size_t findSetting(const ModelInfo &model, std::string_view typed) {
  const std::string name = upperCase(typed);
  std::vector<std::string> meanings, all;
  size_t found = 0;
  for (size_t i = 0; i < model.settings.size(); ++i) {
    const SettingInfo &setting = model.settings[i];
    const bool isBare = setting.kind <= SettingInfo::Capacity;
    all.push_back(isBare ? setting.target : qualifiedName(setting));
    if (name == qualifiedName(setting) || (name == setting.target && !isDigit(name[0])) ||
        '&' + name == setting.target) {
      meanings.push_back(qualifiedName(setting));
      found = i;
    }
  }
  if (meanings.size() > 1)
    refuse("{} has more than one meaning in this model; write '{}'", typed,
           fmt::join(meanings, "' or '"));
  if (meanings.empty())
    refuse(
        "the model has nothing named '{}' to set; {}.\nTo make an operand settable, name it with "
        "EQU: write 'Mean EQU 16' and 'ADVANCE Mean,4' in place of 'ADVANCE 16,4'.",
        typed,
        all.empty() ? "it has no EQU, no STORAGE, and no INITIAL of a savevalue or switch"
                    : fmt::format("these can be set: {}", fmt::join(all, ", ")));
  return found;
}

double numberIn(std::string_view assignment, std::string_view text) {
  const std::optional<double> number = parseNumber(text);
  if (!number)
    refuse("{}: '{}' is not a number", assignment, text);
  return *number;
}

std::vector<double> parseLevels(std::string_view assignment, std::string_view text) {
  std::vector<double> levels;
  const std::vector<std::string_view> range = split(text, ':');
  if (range.size() <= 1) {
    for (const std::string_view level : split(text, ','))
      levels.push_back(numberIn(assignment, level));
    return levels;
  }
  if (range.size() > 3)
    refuse("{}: a range is from:to:step", assignment);
  const double from = numberIn(assignment, range[0]), to = numberIn(assignment, range[1]);
  const double step = range.size() == 3 ? numberIn(assignment, range[2]) : 1;
  const double steps = std::floor((to - from) / step + 1e-9);
  if (step == 0 || steps < 0)
    refuse("{}: steps of {} do not lead from {} to {}", assignment, step, from, to);
  if (steps >= MostPoints)
    refuse("{}: a sweep may have at most {} points", assignment, MostPoints);
  // Rounding makes the levels the decimals that the user means: 0.3, not 0.30000000000000004.
  const double largest = std::max({std::abs(from), std::abs(to), std::abs(step)});
  const int decimals = std::max(0, 14 - static_cast<int>(std::floor(std::log10(largest))));
  for (int64_t i = 0; i <= truncate(steps); ++i)
    levels.push_back(
        numericPrefix(fmt::format("{:.{}f}", from + static_cast<double>(i) * step, decimals)) +
        0.0);
  return levels;
}

Factor parseAssignment(const ModelInfo &model, std::string_view assignment, bool isSweep) {
  const size_t equals = assignment.find('=');
  const std::string_view name = trim(assignment.substr(0, equals));
  const std::string_view values =
      equals == std::string_view::npos ? "" : trim(assignment.substr(equals + 1));
  if (name.empty() || values.empty())
    refuse("'{}' must have the form {}", assignment,
           isSweep ? "NAME=a,b,c or NAME=from:to:step" : "NAME=VALUE");
  Factor factor{std::string(name), findSetting(model, name),
                isSweep ? parseLevels(assignment, values)
                        : std::vector{numberIn(assignment, values)}};
  if (model.settings[factor.setting].kind == SettingInfo::Capacity)
    for (const double level : factor.levels)
      if (level < 1 || level > std::numeric_limits<int32_t>::max() || level != std::floor(level))
        refuse("{}: a storage's capacity is a whole number from 1, not {}", assignment, level);
  return factor;
}

Measure parseMeasure(const Model &model, const std::string &text) {
  const Sna sna = parseSna(model, text);
  const ModelInfo &about = model.info;
  const Mention &subject = sna.subject;
  if (sna.isAmpervariable())
    return {text, sna};
  if (subject.kind == EntityKind::Location) {
    const int64_t block = subject.name == NameId::None ? subject.number : about[subject.name].block;
    if (!info(sna.attribute).isAtomic && (block < 1 || block > about.blockCount()))
      throw CommandError("the model has no such block");
  } else if (!std::ranges::count(about.mentions, subject)) {
    const bool mayBeComputed =
        std::ranges::count(about.computedKinds, subject.kind) &&
        (subject.number > 0 || (subject.name != NameId::None && !about.policies().numbersByClass));
    if (!mayBeComputed)
      throw CommandError(fmt::format("the model has no such {}", info(subject.kind).noun));
  }
  return {text, sna};
}

void planStart(const Model &model, const Script &script, Plan &plan) {
  const ModelInfo &about = model.info;
  std::vector<std::string> printing;
  for (const StartInfo &start : about.starts)
    if (start.prints)
      printing.push_back(describeLocation(about.files, start.location));

  if (const std::optional<uint64_t> count = plan.options.start) {
    if (printing.size() > 1)
      refuse(
          "--start cannot tell which START to replace; the model has {} that print a report:\n  {}",
          printing.size(), fmt::join(printing, "\n  "));
    if (printing.empty())
      plan.commands.push_back(parseCommand(model, fmt::format("START {}", *count)));
    else
      plan.runOptions.startCount = static_cast<double>(*count);
  }
  for (const auto &[origin, text] : script) {
    try {
      plan.commands.push_back(parseCommand(model, text));
    } catch (const CommandError &error) {
      refuse("{}: {}", origin, error.what());
    }
  }
  if (about.starts.empty() && !about.actsWithoutStart && plan.commands.empty())
    refuse("{} has no START, and the termination count cannot be guessed; give it with --start N{}",
           about.files.front().path,
           std::ranges::count(about.procedures, true, &ProcedureInfo::isExperiment)
               ? ", or run its experiment with --command 'CONDUCT Name(...)'"
               : "");
  plan.hasPrintingStart =
      !printing.empty() || std::ranges::any_of(plan.commands, [](const Command &command) {
        return command.verb == Verb::Start && !command.has(1);
      });
}

void planValues(const Model &model, Plan &plan) {
  plan.runOptions.pins.resize(model.info.settings.size());
  const auto pin = [&](const Factor &factor) {
    if (std::exchange(plan.runOptions.pins[factor.setting], Value{factor.levels.front()}))
      refuse("{} is set or swept twice", factor.name);
  };
  for (const std::string &assignment : plan.options.settings)
    pin(parseAssignment(model.info, assignment, /*isSweep=*/false));
  for (const std::string &assignment : plan.options.sweeps) {
    pin(plan.factors.emplace_back(parseAssignment(model.info, assignment, /*isSweep=*/true)));
    if (plan.pointCount() > MostPoints)
      refuse("a sweep may have at most {} points", MostPoints);
  }
}

std::string shellWord(std::string_view text) {
  const auto isPlain = [](char c) { return isNameCharacter(c) || std::strchr("=.-+/", c); };
  if (std::ranges::all_of(text, isPlain))
    return std::string(text);
  std::string quoted = "'";
  for (const char c : text)
    quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + '\'';
}

} // namespace

Plan::Plan(const Model &model, Options typed, const Script &script) : options(std::move(typed)) {
  const bool replicates = options.replications || !options.sweeps.empty();
  const bool needsModern = replicates || options.seed || options.replay;
  if (needsModern && options.generator == Generator::Legacy)
    refuse("--rng legacy is for plain runs only: its streams are too short to replicate; use RMULT "
           "to seed it");
  const bool hasOwn = model.info.policies().generator != Policies::OwnGenerator::None;
  if (!hasOwn && options.generator == Generator::Legacy)
    refuse("--rng legacy: the generator of IBM's GPSS is not known, so this dialect has only the "
           "modern one");
  runOptions.generator =
      options.generator.value_or(needsModern || !hasOwn ? Generator::Modern : Generator::Legacy);
  runOptions.seed = options.seed.value_or(runOptions.seed);
  runOptions.tracesAll = options.inspection.traces();
  runOptions.maxStall = options.maxStall;
  runOptions.maxEvents = options.maxEvents.value_or(runOptions.maxEvents);
  runOptions.maxTransactions = options.maxTransactions;
  replications = options.replications.value_or(1);
  summarises = !options.replay && (replicates || !options.measures.empty());

  planStart(model, script, *this);
  planValues(model, *this);
  if (options.replay && pointCount() > 1)
    refuse("--replay runs one point; choose it with --set in place of --sweep");
  if (summarises && options.inspection.isWanted())
    refuse("{} follows one run; choose it with --replay",
           options.inspection.traces() ? "--trace" : "--chains-at");
  if (replications > (uint64_t{1} << 62) / pointCount())
    refuse("that is too many replications in all");

  for (const std::string &text : options.measures) {
    try {
      measures.push_back(parseMeasure(model, text));
    } catch (const CommandError &error) {
      refuse("--measure '{}': {}", text, error.what());
    }
  }
  if (measures.empty() && summarises)
    measures = defaultMeasures(model.info);
}

uint64_t Plan::pointCount() const {
  uint64_t count = 1;
  for (const Factor &factor : factors)
    count *= factor.levels.size();
  return count;
}

std::vector<double> Plan::levelsAt(uint64_t point) const {
  std::vector<double> levels(factors.size());
  for (size_t i = factors.size(); i-- > 0; point /= factors[i].levels.size())
    levels[i] = factors[i].levels[point % factors[i].levels.size()];
  return levels;
}

void Plan::pinLevels(uint64_t point, RunOptions &target) const {
  const std::vector<double> levels = levelsAt(point);
  for (size_t i = 0; i < factors.size(); ++i)
    target.pins[factors[i].setting] = Value{levels[i]};
}

std::string Plan::replayOptions(uint64_t point, uint64_t replication) const {
  std::string text;
  const auto add = [&](std::string_view option, const auto &value) {
    text += fmt::format("{} {} ", option, shellWord(fmt::to_string(value)));
  };
  if (options.start)
    add("--start", *options.start);
  for (const std::string &command : options.commands)
    add("--command", command);
  for (const std::string &assignment : options.settings)
    add("--set", assignment);
  const std::vector<double> levels = levelsAt(point);
  for (size_t i = 0; i < factors.size(); ++i)
    add("--set", fmt::format("{}={}", factors[i].name, levels[i]));
  if (options.maxStall != Options().maxStall)
    add("--max-stall", options.maxStall);
  if (options.maxEvents)
    add("--max-events", *options.maxEvents);
  if (options.maxTransactions != Options().maxTransactions)
    add("--max-transactions", options.maxTransactions);
  return text + fmt::format("--seed {} --replay {}", runOptions.seed, replication);
}

void Plan::runCommands(Simulation &sim) const {
  try {
    sim.runCommands();
    for (const Command &command : commands)
      perform(sim, {}, command);
  } catch (const Exited &) {
    return;
  } catch (const CommandError &error) {
    fail(sim, {}, FaultKind::BadCommand, fmt::format("--command: {}", error.what()));
  } catch (const std::bad_alloc &) {
    fail(sim, {nullptr, sim.startLocation}, FaultKind::OutOfMemory);
  }
}

void Plan::run(Simulation &sim) const {
  try {
    runCommands(sim);
  } catch (...) {
    // What the model has printed so far is kept.
    closeTextFiles(sim);
    throw;
  }
  if (const std::optional<std::string> path = closeTextFiles(sim))
    fail(sim, {}, FaultKind::UnwritableOutput, *path);
}

} // namespace gpssc::rt
