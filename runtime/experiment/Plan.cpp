#include "gpssc/runtime/experiment/Plan.h"

#include "gpssc/runtime/common/Excerpt.h"
#include "gpssc/runtime/experiment/Messages.h"
#include "gpssc/runtime/foreign/Calls.h"
#include "gpssc/runtime/library/Procedures.h"

namespace gpssc::rt {
namespace {

void planGenerator(const ModelInfo &model, Plan &plan) {
  const Options &options = plan.options;
  const bool needsModern = options.replicates() || options.seed || options.replay;
  if (needsModern && options.generator == Generator::Legacy)
    refuse("--rng legacy is for plain runs only: its streams are too short to replicate; use RMULT "
           "to seed it");
  const bool hasOwn = model.policies().generator != Policies::OwnGenerator::None;
  if (!hasOwn && options.generator == Generator::Legacy)
    refuse("--rng legacy: the generator of IBM's GPSS is not known, so this dialect has only the "
           "modern one");
  plan.runOptions.generator =
      options.generator.value_or(needsModern || !hasOwn ? Generator::Modern : Generator::Legacy);
  plan.runOptions.seed = options.seed.value_or(plan.runOptions.seed);
}

void planStart(const Model &model, const Script &script, Plan &plan) {
  const ModelInfo &about = model.info;
  std::vector<std::string> printing;
  for (const StartInfo &start : about.starts)
    if (start.prints)
      printing.push_back(describeLocation(about.files, start.location));

  // Under --until alone, the count never runs out.
  if (const uint64_t count = plan.options.start.value_or(plan.options.until ? 1ULL << 53 : 0)) {
    if (printing.size() > 1 && plan.options.start)
      refuse(
          "--start cannot tell which START to replace; the model has {} that print a report:\n  {}",
          printing.size(), fmt::join(printing, "\n  "));
    if (printing.empty())
      plan.commands.push_back(parseCommand(model, fmt::format("START {}", count)));
    else
      plan.runOptions.startCount = static_cast<double>(count);
  }
  for (const auto &[origin, text] : script) {
    try {
      plan.commands.push_back(parseCommand(model, text));
    } catch (const CommandError &error) {
      refuse("{}: {}", origin, error.what());
    }
  }
  if (about.starts.empty() && !about.actsWithoutStart && plan.commands.empty())
    refuse("{} has no START, and the termination count cannot be guessed; give it with --start N, "
           "or end the run with --until T{}",
           about.files.front().path,
           std::ranges::count(about.procedures, true, &ProcedureInfo::isExperiment)
               ? ", or run its experiment with --command 'CONDUCT Name(...)'"
               : "");
  plan.hasPrintingStart =
      !printing.empty() || std::ranges::any_of(plan.commands, [](const Command &command) {
        return command.verb == Verb::Start && !command.has(1);
      });
}

void checkCombination(const Options &options) {
  const Analysis &analysis = options.analysis;
  const bool isSequential = options.precision || !options.objective.empty();
  if (options.until == 0)
    refuse("--until needs a time after 0");
  if (options.until && options.warmup >= options.until)
    refuse("--warmup {} leaves nothing of a run --until {}", *options.warmup, *options.until);
  if (options.summarises() && options.inspection.isWanted())
    refuse("{} follows one run; choose it with --replay",
           options.inspection.traces() ? "--trace" : "--chains-at");
  if (options.replay && !options.out.empty())
    refuse("--replay runs one replication and keeps nothing; leave --out off");
  if (!options.summarises() && !options.replay &&
      (analysis.confidence || analysis.compares || !analysis.baseline.empty() ||
       !analysis.percentiles.empty()))
    refuse(
        "--confidence, --quantiles, --compare and --baseline are for a summary; ask for one with "
        "--replications");
  if (options.indifference && options.objective.empty())
    refuse("--indifference goes with --minimize or --maximize");
  if (isSequential && options.shard)
    refuse("--shard needs a fixed number of replications, but --precision, --minimize and "
           "--maximize decide it from all the results; use MPI to spread such a study");
  if (isSequential && options.replications == 1)
    refuse("--replications 1 gives no variance to judge a precision or a selection by");
}

void planMeasures(const Model &model, Plan &plan) {
  const Options &options = plan.options;
  for (const std::string &text : options.measures)
    plan.measures.push_back(parseMeasure(model, "--measure", text));
  if (!options.objective.empty()) {
    const auto named = std::ranges::find(plan.measures, upperCase(options.objective),
                                         [](const Measure &it) { return upperCase(it.name); });
    plan.study.goal = {static_cast<size_t>(named - plan.measures.begin()), options.maximises,
                       options.indifference.value_or(Goal().indifference)};
    if (named == plan.measures.end())
      plan.measures.push_back(
          parseMeasure(model, options.maximises ? "--maximize" : "--minimize", options.objective));
  }
  plan.study.discovers = plan.measures.empty();
  if (plan.study.discovers)
    plan.measures = defaultMeasures(model.info);
  for (const Measure &measure : plan.measures)
    plan.study.measures.push_back(measure.describe());
}

void checkGoal(const ModelInfo &model, const Design &design) {
  // Every pair may have to be compared.
  constexpr uint64_t MostContenders = 10'000;
  if (design.pointCount < 2 || design.pointCount > MostContenders)
    refuse(
        "--minimize and --maximize choose among 2 to {} points; give them with --sweep, --points "
        "or --latin",
        MostContenders);
  if (std::ranges::count(model.starts, true, &StartInfo::prints) > 1)
    refuseSeveralRuns();
}

/// The options that all replications share: as a replay repeats them, and as stored results must
/// match them.
void planConditions(const ModelInfo &model, const Script &script, Plan &plan) {
  const Options &options = plan.options;
  Study &study = plan.study;
  const auto repeat = [&](const char *option, const auto &value) {
    study.replayOptions += shellOption(option, fmt::to_string(value));
  };
  const auto require = [&](const char *option, const auto &value) {
    repeat(option, value);
    study.conditions[option] = fmt::to_string(value);
  };
  if (options.start)
    require("--start", *options.start);
  if (options.until)
    require("--until", *options.until);
  if (options.warmup)
    require("--warmup", options.choosesWarmup ? "auto" : fmt::to_string(*options.warmup));
  for (const std::string &command : options.commands)
    repeat("--command", command);
  for (const std::string &assignment : options.settings)
    repeat("--set", assignment);
  // These two limits only ever stop a study, so it may be resumed with others.
  if (options.maxStall != Options().maxStall)
    repeat("--max-stall", options.maxStall);
  if (options.maxTransactions != Options().maxTransactions)
    repeat("--max-transactions", options.maxTransactions);
  if (options.maxEvents)
    require("--max-events", *options.maxEvents);

  std::string text(model.policies().spelling), commands, measures;
  for (const SourceText &file : model.files)
    text += fmt::format("\n{}\n{}", file.lines.size(), fmt::join(file.lines, "\n"));
  for (const ScriptLine &line : script)
    commands += line.text + '\n';
  for (const MeasureName &measure : study.measures)
    measures += (measures.empty() ? "" : " ") + measure.name;
  study.conditions["the model"] = digestOf(text);
  study.conditions["the version of gpssc"] = GPSSC_VERSION;
  study.conditions["--seed"] = fmt::to_string(plan.runOptions.seed);
  study.conditions["--measure"] = study.discovers ? "the defaults" : measures;
  if (!script.empty())
    study.conditions["--command"] = digestOf(commands);
}

void planStudy(const Model &model, const Script &script, Plan &plan) {
  constexpr uint64_t DefaultCap = 1'000'000;
  const Options &options = plan.options;
  Study &study = plan.study;
  study.title = modelTitle(model.info);
  study.source = model.info.files;
  if (plan.runOptions.generator == Generator::Modern)
    study.seed = plan.runOptions.seed;
  study.choosesWarmup = options.choosesWarmup;
  study.shard = options.shard;
  study.precision = options.precision;
  planMeasures(model, plan);
  if (study.goal)
    checkGoal(model.info, study.design);
  study.replications = options.replications.value_or(study.isSequential() ? DefaultCap : 1);
  if (study.replications > (uint64_t{1} << 62) / study.design.pointCount)
    refuse("that is too many replications in all");
  planAnalysis(options.analysis, options.format, study);
  planConditions(model.info, script, plan);
}

} // namespace

Plan::Plan(const Model &model, Options typed, const Script &script)
    : options(std::move(typed)), inputs(std::make_shared<InputFiles>(options.directory)) {
  checkCombination(options);
  planGenerator(model.info, *this);
  runOptions.tracesAll = options.inspection.traces();
  runOptions.maxStall = options.maxStall;
  runOptions.maxEvents = options.maxEvents.value_or(runOptions.maxEvents);
  runOptions.maxTransactions = options.maxTransactions;
  planStart(model, script, *this);
  planValues(model.info, *this);
  if (options.replay && study.design.pointCount > 1)
    refuse("--replay runs one point; choose it with --set in place of --sweep");
  if (options.summarises())
    planStudy(model, script, *this);
}

void Plan::pinLevels(uint64_t point, RunOptions &target) const {
  for (size_t i = 0; i < factorSettings.size(); ++i)
    target.pins[factorSettings[i]] = Value{study.design.factors[i].levelAt(point)};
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
    destroyForeignGlobals(/*hasFailed=*/false);
  } catch (...) {
    destroyForeignGlobals(/*hasFailed=*/true);
    // What the model has printed so far is kept.
    closeTextFiles(sim);
    throw;
  }
  if (const std::optional<std::string> path = closeTextFiles(sim))
    fail(sim, {}, FaultKind::UnwritableOutput, *path);
}

} // namespace gpssc::rt
