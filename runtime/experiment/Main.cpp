// The entry point of every compiled model.
#include "gpssc/runtime/experiment/Diversion.h"
#include "gpssc/runtime/experiment/Messages.h"
#include "gpssc/runtime/experiment/OutFolder.h"
#include "gpssc/runtime/experiment/PlainRun.h"
#include "gpssc/runtime/experiment/PointsFile.h"
#include "gpssc/runtime/experiment/Ranks.h"
#include "gpssc/runtime/experiment/Simulator.h"
#include "gpssc/runtime/experiment/Summary.h"
#include "gpssc/runtime/experiment/Sweep.h"

#include <csignal>

// Code generation defines these. At -O0 there is no specialised body.
extern "C" const gpssc::rt::Body gpssc_plain_body;
extern "C" [[gnu::weak]] const gpssc::rt::Body gpssc_specialised_body;

namespace gpssc::rt {
namespace {

std::atomic<bool> interruptRequested;

/// The same signal again ends the program at once.
void catchInterrupt() {
  struct sigaction action{};
  action.sa_handler = [](int) { interruptRequested = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, nullptr);
}

/// `ranks` is null except under MPI.
ExitStatus runMany(const Model &model, Plan &plan, const Script &script, Ranks *ranks) {
  const Options &options = plan.options;
  for (const std::string &note : plan.notes)
    fmt::print(stderr, "note: {}\n", note);
  std::optional<Diversion> diversion(std::in_place);
  std::optional<OutFolder> folder;
  if (!options.out.empty())
    folder.emplace(options, plan.study, *plan.inputs);

  const Study &study = plan.study;
  const unsigned threads = ranks             ? ranks->threads(options)
                           : options.threads ? options.threads
                                             : defaultThreads();
  Warmups warmups;
  std::vector<SourceMaker> sources(
      std::min<uint64_t>(threads, study.design.pointCount * study.replications),
      [&] { return createSimulator(model, plan, warmups); });
  if (ranks)
    std::ranges::move(ranks->recruit(plan, script), std::back_inserter(sources));
  if (folder)
    for (SourceMaker &source : sources)
      source = [&, bare = source] { return folder->wrap(bare()); };

  const StudyResult result =
      runSweep(study, sources, [&](uint64_t point, uint64_t replication, const Fault &fault) {
        return describeFailure(model, plan, point, replication, fault);
      });
  if (folder)
    folder->finish(result);
  diversion.reset();
  const ExitStatus status = present(result, options.format);
  if (folder && result.ending != StudyResult::Complete)
    fmt::print(stderr, "note: {} has the replications so far; --resume does the rest\n",
               options.out);
  else if (study.shard)
    fmt::print(stderr, "note: shard {}/{} is complete in {}; gpssc merge summarises all {}\n",
               study.shard->index, study.shard->count, options.out, study.shard->count);
  return status;
}

ExitStatus runBody(const Body &body, const Options &options, const Script &script, Ranks *ranks) {
  const Model model(withNamesOf(script, decode({body.info, body.infoSize})), body);
  Plan plan(model, options, script);
  if (&body != &gpssc_plain_body &&
      (options.inspection.isWanted() || std::ranges::any_of(plan.commands, needsPlainBody)))
    return runBody(gpssc_plain_body, options, script, ranks);
  plan.runOptions.interrupt = &interruptRequested;
  catchInterrupt();
  if (!options.summarises())
    return runOnce(model, plan);
  if (!ranks || ranks->conducts())
    return runMany(model, plan, script, ranks);
  const Diversion diversion;
  ranks->serve(model, plan);
  return Success;
}

const Body &fastestBody() {
  const Body *specialised = &gpssc_specialised_body;
  if (!specialised)
    return gpssc_plain_body;
  const uint64_t level = 1 + !!__builtin_cpu_supports("x86-64-v2") +
                         !!__builtin_cpu_supports("x86-64-v3") +
                         !!__builtin_cpu_supports("x86-64-v4");
  if (level >= specialised->cpuLevel)
    return *specialised;
  fmt::print(stderr,
             "note: this model was compiled for an x86-64-v{} CPU, which this one is not; it gives "
             "the same results here, but more slowly; compile it again for full speed\n",
             specialised->cpuLevel);
  return gpssc_plain_body;
}

/// Reads the files that the options name.
Script readFiles(Options &options) {
  if (std::error_code ignored; !std::filesystem::is_directory(options.directory, ignored))
    refuse("--directory: there is no folder {}", options.directory);
  if (!options.pointsFile.empty())
    options.pointsText = readPointsFile(options.pointsFile);
  return readScript(options);
}

ExitStatus run(int argc, const char *const *argv) {
  auto parsed = parseOptions(argc, argv);
  if (const auto *status = std::get_if<ExitStatus>(&parsed))
    return *status;
  auto &options = std::get<Options>(parsed);
  std::unique_ptr<Ranks> ranks;
  if (std::unique_ptr<Link> link = options.summarises() ? Link::join() : nullptr)
    ranks = std::make_unique<Ranks>(std::move(link));
  const std::optional<Script> script =
      !ranks || ranks->conducts() ? readFiles(options) : ranks->awaitFiles(options);
  return script ? runBody(fastestBody(), options, *script, ranks.get()) : Success;
}

} // namespace
} // namespace gpssc::rt

int main(int argc, char **argv) {
  return gpssc::rt::runProgram([&] { return gpssc::rt::run(argc, argv); });
}
