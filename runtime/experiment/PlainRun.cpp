#include "gpssc/runtime/experiment/PlainRun.h"

#include "gpssc/runtime/common/Excerpt.h"
#include "gpssc/runtime/common/Paths.h"
#include "gpssc/runtime/experiment/Diversion.h"
#include "gpssc/runtime/experiment/Files.h"
#include "gpssc/runtime/experiment/Horizon.h"
#include "gpssc/runtime/experiment/Inspectors.h"
#include "gpssc/runtime/library/Procedures.h"

#include <fmt/format.h>

namespace gpssc::rt {
namespace {

/// What the host of the run that is shown and those of silent ones have in common.
class SoleHost : public Host {
public:
  /// `lookout` may be null.
  SoleHost(const Model &model, const Plan &plan, const RunOptions &options, uint64_t replication,
           Lookout *lookout)
      : plan(plan), lookout(lookout), sim(Simulation::create(model, options, *this)),
        horizon(createHorizon(model, plan, options)) {
    if (lookout)
      timers.add(*lookout);
    if (horizon)
      timers.add(*horizon);
    sim->restart(replication);
  }

  void runBegins(Simulation &) override { timers.runBegins(*sim); }
  void alarmRings(Simulation &) override {
    catchUp();
    timers.alarmRings(*sim);
  }
  void runEnded(Simulation &, bool prints) override {
    catchUp();
    timers.runEnded(*sim);
    if (prints)
      report(*sim);
  }
  void report(Simulation &) override {
    if (lookout)
      lookout->reported(*sim);
  }

protected:
  void catchUp() {
    if (lookout)
      lookout->catchUp(*sim);
  }
  /// A limit leaves too much to be worth showing.
  bool hasStateToShow(const Fault &fault) const { return sim->running && !fault.isLimit(); }

  const Plan &plan;
  Lookout *const lookout;
  const Simulation::Owner sim;

private:
  const std::unique_ptr<Timer> horizon;
  Timers timers;
};

/// Repeats a run, printing nothing and leaving the user's files alone.
class SilentHost final : SoleHost {
public:
  using SoleHost::SoleHost;

  /// The message for the fault that ended the run, if one did.
  std::optional<std::string> run() {
    try {
      plan.run(*sim);
    } catch (const Fault &fault) {
      if (hasStateToShow(fault))
        report(*sim);
      return describe(sim->model, fault, investigate(*sim, fault));
    } catch (const Interrupted &) {
      return std::nullopt;
    }
    return std::nullopt;
  }

private:
  void journal(std::string_view) override {}
  std::optional<std::string> readFile(const std::string &path) override { return files.read(path); }
  bool writeFile(const std::string &path, std::string_view contents) override {
    return files.write(path, contents);
  }

  PrivateFiles files{*plan.inputs};
};

class PlainHost final : SoleHost {
public:
  /// `page` is the writer, or null.
  PlainHost(const Model &model, const Plan &plan, Lookout &looking, ReportWriter &writer,
            RunPage *page)
      : SoleHost(model, plan, plan.runOptions, plan.options.replay.value_or(1), &looking),
        writer(writer), page(page), tracer(model, plan.options.inspection, writer),
        printsListing(model.info.policies().printsListing && plan.options.format == Format::Text) {}

  ExitStatus run() {
    const ExitStatus status = runCommands();
    if (lookout->needsSecondPass() && status != Interruption) {
      lookout->beginSecondPass();
      SilentHost(sim->model, plan, plan.runOptions, sim->replication, lookout).run();
    }
    writer.finish();
    static_cast<void>(std::fflush(nullptr));
    if (status == Success) {
      tracer.remark();
      lookout->remark();
    }
    for (const std::string &path : unsavedFiles(*sim))
      fmt::print(stderr, "warning: what the model wrote to {} is not saved; only CLOSE does that\n",
                 path);
    return status;
  }

private:
  ExitStatus runCommands() {
    try {
      if (printsListing)
        fmt::print("gpssc simulation of {}\n\n", modelTitle(sim->model.info));
      plan.run(*sim);
      if (printsListing)
        fmt::print("{}", formatListingEnd(*sim));
      return Success;
    } catch (const Fault &fault) {
      explain(fault);
      return ModelFault;
    } catch (const Interrupted &) {
      print(/*interrupted=*/true);
      return Interruption;
    }
  }

  void explain(const Fault &fault) {
    const std::vector<Note> notes = investigate(*sim, fault);
    if (fault.kind == FaultKind::NothingToMove)
      catchUp();
    if (page)
      page->noteFault(fault, describe(sim->model, fault, notes));
    if (page && hasStateToShow(fault))
      report(*sim);
    if (printsListing && hasStateToShow(fault))
      fmt::print("{}", formatListingAtFault(*sim, fault));
    static_cast<void>(std::fflush(nullptr));
    fmt::print(stderr, "{}", describe(sim->model, fault, notes, stderrShowsColour()));
  }

  void print(bool interrupted) {
    if (printsListing)
      fmt::print("{}{}", interrupted ? "INTERRUPTED: the run had not ended\n\n" : "",
                 formatListing(*sim));
    else
      writeReport(*sim, writer, interrupted);
    SoleHost::report(*sim);
  }

  void report(Simulation &) override { print(/*interrupted=*/false); }
  void journal(std::string_view line) override { writer.journal(line); }
  void blockEntered(Simulation &, const Transaction &x) override { tracer.blockEntered(*sim, x); }

  /// A second pass must find a file as it was before this one changed it.
  void keepOriginal(const std::string &path) {
    if (lookout->isWanted())
      plan.inputs->read(path);
  }
  std::optional<std::string> readFile(const std::string &path) override {
    keepOriginal(path);
    return readDataFile(resolvePath(plan.options.directory, path));
  }
  bool writeFile(const std::string &path, std::string_view contents) override {
    keepOriginal(path);
    const bool written = replaceDataFile(resolvePath(plan.options.directory, path), contents);
    if (!written)
      fmt::print(stderr, "warning: the model could not write {}\n", path);
    return written;
  }

  ReportWriter &writer;
  RunPage *const page;
  Tracer tracer;
  const bool printsListing;
};

/// What the page cannot show by the source alone.
std::string describeConditions(const Model &model, const Plan &plan) {
  std::vector<std::string> parts{std::filesystem::path(model.info.files.front().path).filename(),
                                 fmt::format("dialect {}", model.info.policies().spelling)};
  parts.push_back(plan.runOptions.generator == Generator::Legacy
                      ? "legacy generator"
                      : fmt::format("seed {}, replication {}", plan.runOptions.seed,
                                    plan.options.replay.value_or(1)));
  parts.insert(parts.end(), plan.options.settings.begin(), plan.options.settings.end());
  if (plan.options.choosesWarmup)
    parts.emplace_back("automatic warm-up");
  else if (plan.options.warmup)
    parts.push_back(fmt::format("warm-up {}", *plan.options.warmup));
  return fmt::to_string(fmt::join(parts, " · "));
}

ExitStatus runWith(const Model &model, const Plan &plan, ReportWriter &writer, RunPage *page) {
  Lookout lookout(plan.options.inspection.chainsAt, writer, page);
  return PlainHost(model, plan, lookout, writer, page).run();
}

} // namespace

ExitStatus runOnce(const Model &model, const Plan &plan) {
  const Format format = plan.options.format;
  if (format == Format::Text)
    return runWith(model, plan, *ReportWriter::create(format, model.info, stdout), nullptr);
  const Diversion diversion;
  if (format != Format::Html)
    return runWith(model, plan, *ReportWriter::create(format, model.info, diversion.document),
                   nullptr);
  const auto page =
      RunPage::create(model.info, describeConditions(model, plan), diversion.document);
  return runWith(model, plan, *page, page.get());
}

std::string describeFailure(const Model &model, const Plan &plan, uint64_t point,
                            uint64_t replication, const Fault &fault) {
  if (fault.kind != FaultKind::NothingToMove)
    return describe(model, fault);
  RunOptions options = plan.runOptions;
  plan.pinLevels(point, options);
  return SilentHost(model, plan, options, replication, nullptr)
      .run()
      .value_or(describe(model, fault));
}

} // namespace gpssc::rt
