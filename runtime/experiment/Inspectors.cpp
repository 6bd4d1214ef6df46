#include "gpssc/runtime/experiment/Inspectors.h"

#include "gpssc/runtime/library/Command.h"
#include "gpssc/runtime/report/Chains.h"
#include "gpssc/runtime/report/Wording.h"

#include <fmt/format.h>

namespace gpssc::rt {
namespace {

/// A number is a line, as the trace prints it.
void selectBlocks(const Model &model, const std::string &typed, std::vector<bool> &selected) {
  const ModelInfo &about = model.info;
  if (const std::optional<double> line = parseNumber(typed)) {
    bool isFound = false;
    for (uint32_t block = 1; block <= about.blockCount(); ++block)
      if (about.blocks[block].location.line == *line)
        selected[block] = isFound = true;
    if (!isFound)
      throw UsageError(fmt::format("--trace-block: line {} of the model holds no block", typed));
    return;
  }
  const uint32_t block = about[model.findName(typed)].block;
  if (!block)
    throw UsageError(fmt::format(
        "--trace-block: no block has the label '{}'; a block can also be given by its line number",
        typed));
  selected[block] = true;
}

} // namespace

Tracer::Tracer(const Model &model, const Inspection &wanted, ReportWriter &writer)
    : wanted(wanted), writer(writer), blocks(wanted.blocks.empty() ? 0 : model.info.blocks.size()) {
  if (wanted.from && wanted.to && *wanted.from > *wanted.to)
    throw UsageError(
        fmt::format("--trace-from {} is after --trace-to {}", *wanted.from, *wanted.to));
  for (const std::string &typed : wanted.blocks)
    selectBlocks(model, typed, blocks);
}

bool Tracer::admits(const Simulation &sim, const Transaction &x) const {
  return sim.clock >= wanted.from.value_or(0) && sim.clock <= wanted.to.value_or(Never) &&
         (blocks.empty() || blocks[x.currentBlock]) &&
         (wanted.transactions.empty() || std::ranges::count(wanted.transactions, x.number));
}

void Tracer::blockEntered(const Simulation &sim, const Transaction &x) {
  if (!admits(sim, x))
    return;
  const ModelInfo &model = sim.model.info;
  texts.resize(model.blocks.size());
  std::string &text = texts[x.currentBlock];
  if (text.empty())
    text = fmt::format("{:>5}  {}", model.blocks[x.currentBlock].location.line,
                       blockText(model, x.currentBlock));
  writer.journal(fmt::format("{:>14.3f} {:>8} {}", sim.clock, x.number, text));
}

void Tracer::remark() const {
  if (wanted.traces() && texts.empty())
    fmt::print(stderr, "note: the trace is empty: no block entry fits the options\n");
}

Lookout::Lookout(std::vector<double> chainTimes, ReportWriter &writer, RunPage *page)
    : times(std::move(chainTimes)), writer(writer), page(page) {
  std::ranges::sort(times);
  times.erase(std::ranges::unique(times).begin(), times.end());
  printed.resize(times.size());
}

double Lookout::runBegins(Simulation &sim) {
  const bool isFresh = !sim.primed;
  if (isFresh) {
    timeline = {};
    next = 0;
  }
  while (next < times.size() && times[next] < sim.clock)
    ++next;
  isIntegrating = sim.integrator != nullptr;
  hasMissed |= isIntegrating && isWanted();
  return nextTime();
}

double Lookout::ring(Simulation &sim) {
  catchUp(sim);
  return nextTime();
}

double Lookout::nextTime() const {
  if (!isLooking())
    return Never;
  return std::min(page ? timeline.nextTime() : Never, next < times.size() ? times[next] : Never);
}

void Lookout::catchUp(Simulation &sim) {
  if (!isLooking())
    return;
  if (page)
    timeline.catchUp(sim);
  if (next == times.size() || times[next] != sim.clock)
    return;
  if (isIntegrating == isSecondPass)
    printChains(sim, [&](std::string_view line) { writer.journal(line); });
  printed[next++] = true;
}

void Lookout::reported(const Simulation &sim) {
  ++reports;
  if (!page || !isLooking())
    return;
  timeline.catchUp(sim);
  page->attach(reports, timeline, sim);
}

void Lookout::beginSecondPass() {
  isSecondPass = true;
  timeline = {};
  reports = 0;
}

void Lookout::remark() const {
  for (size_t i = 0; i < times.size(); ++i)
    if (!printed[i])
      fmt::print(stderr, "note: --chains-at {}: no START took the clock that far\n", times[i]);
}

} // namespace gpssc::rt
