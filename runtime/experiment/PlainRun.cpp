#include "gpssc/runtime/experiment/PlainRun.h"

#include "gpssc/runtime/common/Paths.h"
#include "gpssc/runtime/experiment/Files.h"
#include "gpssc/runtime/library/Procedures.h"

#include <fmt/format.h>

namespace gpssc::rt {
namespace {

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

} // namespace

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

std::string describeFailure(const Model &model, const Plan &, uint64_t, uint64_t,
                            const Fault &fault) {
  return describe(model, fault);
}

} // namespace gpssc::rt
