// The entry point of every compiled model.
#include "gpssc/runtime/common/Paths.h"
#include "gpssc/runtime/experiment/Files.h"
#include "gpssc/runtime/experiment/Sweep.h"
#include "gpssc/runtime/library/Procedures.h"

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

class PlainHost final : public Host {
public:
  PlainHost(const Plan &plan, ReportWriter &writer) : plan(plan), writer(writer) {}

  void runEnded(Simulation &sim, bool prints) override {
    if (prints)
      report(sim);
  }
  void report(Simulation &sim) override { print(sim, /*interrupted=*/false); }
  void print(Simulation &sim, bool interrupted) {
    if (printsListing(sim))
      fmt::print("{}{}", interrupted ? "INTERRUPTED: the run had not ended\n\n" : "",
                 formatListing(sim));
    else
      writeReport(sim, writer, interrupted);
  }
  bool printsListing(const Simulation &sim) const {
    return sim.model.info.policies().printsListing && plan.options.format == Format::Text;
  }
  void journal(std::string_view line) override { writer.journal(line); }
  void blockEntered(Simulation &sim, const Transaction &x) override {
    const SourceLocation location = sim.model.info.blocks[x.currentBlock].location;
    std::string_view statement = sim.model.info.files[location.file].lines[location.line - 1];
    statement = statement.substr(location.column - 1);
    statement = statement.substr(0, statement.find(';'));
    statement = statement.substr(0, statement.find_last_not_of(" \t") + 1);
    journal(
        fmt::format("{:>14.3f} {:>8} {:>5}  {}", sim.clock, x.number, location.line, statement));
  }
  std::optional<std::string> readFile(const std::string &path) override {
    return readDataFile(resolvePath(plan.options.directory, path));
  }
  bool writeFile(const std::string &path, std::string_view contents) override {
    const bool written = replaceDataFile(resolvePath(plan.options.directory, path), contents);
    if (!written)
      fmt::print(stderr, "warning: the model could not write {}\n", path);
    return written;
  }

private:
  const Plan &plan;
  ReportWriter &writer;
};

ExitStatus runOnce(const Model &model, const Plan &plan) {
  const auto writer = ReportWriter::create(plan.options.format, model.info, stdout);
  PlainHost host(plan, *writer);
  const Simulation::Owner sim = Simulation::create(model, plan.runOptions, host);
  sim->restart(plan.options.replay.value_or(1));
  ExitStatus status = Success;
  try {
    if (host.printsListing(*sim))
      fmt::print("gpssc simulation of {}\n\n", modelTitle(model.info));
    plan.run(*sim);
    if (host.printsListing(*sim))
      fmt::print("{}", formatListingEnd(*sim));
  } catch (const Fault &fault) {
    if (host.printsListing(*sim) && sim->running && !fault.isLimit())
      fmt::print("{}", formatListingAtFault(*sim, fault));
    static_cast<void>(std::fflush(stdout));
    fmt::print(stderr, "{}", describe(model, fault));
    status = ModelFault;
  } catch (const Interrupted &) {
    host.print(*sim, /*interrupted=*/true);
    status = Interruption;
  }
  writer->finish();
  for (const std::string &path : unsavedFiles(*sim))
    fmt::print(stderr, "warning: what the model wrote to {} is not saved; only CLOSE does that\n",
               path);
  return status;
}

ExitStatus runMany(const Model &model, const Plan &plan) {
  const SweepResult result = runSweep(model, plan);
  if (result.interrupted) {
    fmt::print(stderr, "interrupted: the sweep has no summary\n");
    return Interruption;
  }
  for (const Failure &failure : result.failures) {
    fmt::print(stderr, "{}", describe(model, failure.fault));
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
      (options.trace || std::ranges::any_of(plan.commands, needsPlainBody)))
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
