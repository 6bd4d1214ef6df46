// The entry point of every compiled model.
#include "gpssc/runtime/experiment/PlainRun.h"
#include "gpssc/runtime/experiment/Sweep.h"

#include <csignal>
#include <fmt/format.h>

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

ExitStatus runMany(const Model &model, const Plan &plan) {
  const SweepResult result = runSweep(model, plan);
  if (result.interrupted) {
    fmt::print(stderr, "interrupted: the sweep has no summary\n");
    return Interruption;
  }
  for (const Failure &failure : result.failures) {
    fmt::print(stderr, "{}",
               describeFailure(model, plan, failure.point, failure.replication, failure.fault));
    if (plan.runOptions.generator == Generator::Modern)
      fmt::print(stderr, "note: {}; replay it with {}\n",
                 failure.fault.isLimit()
                     ? fmt::format("this ended the sweep in replication {}", failure.replication)
                     : fmt::format("this ended {} of the replications, the first being {}",
                                   failure.count, failure.replication),
                 plan.replayOptions(failure.point, failure.replication));
  }
  if (result.droppedFiles)
    fmt::print(stderr, "note: the files that the replications wrote were dropped; --replay K "
                       "writes those of one\n");
  if (!result.points.empty())
    writeSummary(model, plan, result, stdout);
  return result.failures.empty() ? Success : ModelFault;
}

ExitStatus runBody(const Body &body, const Options &options, const Script &script) {
  const Model model(withNamesOf(script, decode({body.info, body.infoSize})), body);
  Plan plan(model, options, script);
  if (&body != &gpssc_plain_body &&
      (options.inspection.isWanted() || std::ranges::any_of(plan.commands, needsPlainBody)))
    return runBody(gpssc_plain_body, options, script);
  plan.runOptions.interrupt = &interruptRequested;
  catchInterrupt();
  return plan.summarises ? runMany(model, plan) : runOnce(model, plan);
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

ExitStatus run(int argc, const char *const *argv) {
  const auto parsed = parseOptions(argc, argv);
  if (const auto *status = std::get_if<ExitStatus>(&parsed))
    return *status;
  const auto &options = std::get<Options>(parsed);
  const ExitStatus status = runBody(fastestBody(), options, readScript(options));
  if (std::fflush(stdout) != 0 || std::ferror(stdout))
    throw std::system_error(errno, std::generic_category(), "cannot write the results");
  return status;
}

} // namespace
} // namespace gpssc::rt

int main(int argc, char **argv) {
  try {
    return gpssc::rt::run(argc, argv);
  } catch (const std::exception &error) {
    static_cast<void>(std::fprintf(stderr, "error: %s\n", error.what()));
    return gpssc::rt::WrongUsage;
  }
}
