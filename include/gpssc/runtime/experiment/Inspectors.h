// Those who look at one run while it goes on, and change nothing in it.
#pragma once

#include "gpssc/runtime/experiment/Options.h"
#include "gpssc/runtime/experiment/Timers.h"
#include "gpssc/runtime/report/RunPage.h"

namespace gpssc::rt {

/// Prints the block entries that --trace and its kin ask for, and those after a TRACE block.
class Tracer {
public:
  /// Throws UsageError for a block that the model lacks, or an empty window.
  Tracer(const Model &model, const Inspection &wanted, ReportWriter &writer);

  void blockEntered(const Simulation &sim, const Transaction &x);
  /// After the run: says so if the trace was narrowed to nothing.
  void remark() const;

private:
  bool admits(const Simulation &sim, const Transaction &x) const;

  const Inspection &wanted;
  ReportWriter &writer;
  /// Empty if every block is wanted.
  std::vector<bool> blocks;
  /// By block: its line and statement. Made at the first entry that is printed.
  std::vector<std::string> texts;
};

/// Prints the chains at the times given, and follows the contents of queues for a page.
///
/// An alarm splits a step of INTEGRATE, which would change the results. So this sets none while
/// the model integrates, and asks instead for a second, silent pass to look at.
class Lookout final : public Timer {
public:
  /// `page` may be null.
  Lookout(std::vector<double> chainTimes, ReportWriter &writer, RunPage *page);

  double runBegins(Simulation &sim) override;
  double ring(Simulation &sim) override;
  bool onlyLooks() const override { return true; }

  /// To be called wherever a RESET, or the end of the commands, may come next.
  void catchUp(Simulation &sim);
  void reported(const Simulation &sim);

  bool isWanted() const { return page || !times.empty(); }
  bool needsSecondPass() const { return hasMissed; }
  void beginSecondPass();
  /// After the run: names the times that the clock never came to.
  void remark() const;

private:
  bool isLooking() const { return !isIntegrating || isSecondPass; }
  double nextTime() const;

  /// Ascending.
  std::vector<double> times;
  std::vector<bool> printed;
  size_t next = 0;
  ReportWriter &writer;
  RunPage *page;
  Timeline timeline;
  size_t reports = 0;
  bool isIntegrating = false, hasMissed = false, isSecondPass = false;
};

} // namespace gpssc::rt
