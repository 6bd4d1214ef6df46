#include "gpssc/runtime/experiment/Schedule.h"

#include "gpssc/runtime/experiment/Messages.h"

#include <numeric>
#include <set>

namespace gpssc::rt {
namespace {

/// Fewer would estimate a variance so poorly that a study often stopped too soon.
constexpr uint64_t FirstStageSize = 30;
/// A named measure that has so far been 0, or had no value, may be about a rare event.
constexpr uint64_t PatienceWithNothing = 1000;
/// The baseline runs ahead of the other points by about so many values.
constexpr uint64_t BaselineValues = 1 << 19;

} // namespace

Schedule::Schedule(StudyResult &result, Ledger &ledger)
    : result(result), study(result.study), ledger(ledger), live(study.design.pointCount) {
  std::iota(live.begin(), live.end(), 0);
  aimAt(study.isSequential() ? FirstStageSize : study.replications);
  if (study.goal)
    ledger.firstStage.assign(live.size(), std::vector(target, Summary::Unknown));
}

void Schedule::aimAt(uint64_t replications) {
  target = std::min(replications, study.replications);
  plannedInAll += live.size() * (target - done);
}

std::optional<Stage> Schedule::next() {
  if (compared)
    return std::exchange(compared, std::nullopt);
  if (done == target && study.isSequential())
    review();
  if (done == target)
    return std::nullopt;

  const uint64_t first = done + 1;
  if (!study.baseline || study.shard) {
    done = target;
    return Stage{live, first, done + 1};
  }
  // How many runs a replication has shows only once some have been made.
  const uint64_t window = done ? BaselineValues / (study.measures.size() *
                                                   std::max<size_t>(ledger.baseline.runCount(), 1))
                               : Job::MostReplications;
  done = std::min(target, done + std::max<uint64_t>(window, 1));
  ledger.baseline.reset({*study.baseline, first, done + 1 - first}, study.measures.size());
  compared = Stage{live, first, done + 1};
  std::erase(compared->points, *study.baseline);
  return Stage{{*study.baseline}, first, done + 1};
}

/// 0 if the point has had enough.
uint64_t Schedule::neededForPrecision(uint64_t point) const {
  const auto count = static_cast<double>(done);
  double needed = 0;
  for (const Summary &summary : ledger.tallyOf(point).summaries()) {
    const double halfWidth = summary.high - summary.mean;
    const double allowed = study.precision->around(summary.mean);
    if (summary.count < 2 || (summary.least == 0 && summary.most == 0)) {
      if (summary.count == 1 || (!study.discovers && done < PatienceWithNothing))
        needed = std::max<double>({needed, PatienceWithNothing, 2 * count});
    } else if (halfWidth > allowed) {
      needed = std::max(needed, count * (halfWidth / allowed) * (halfWidth / allowed));
    }
  }
  // An early variance is rough, so growth is bounded both ways.
  return needed > 0 ? static_cast<uint64_t>(std::clamp(needed, 1.05 * count, 4 * count)) + 1 : 0;
}

void Schedule::screen() {
  const Goal &goal = *study.goal;
  const double sign = goal.maximises ? -1 : 1;
  const auto meanOf = [&](uint64_t point) {
    return sign * ledger.tallyOf(point).summaryOf(goal.measure).mean;
  };
  if (!contest) {
    // A share is of the best mean or, if that is 0, of the nearest that is not.
    std::set<double> means;
    for (const uint64_t point : live) {
      if (const double mean = meanOf(point); !std::isnan(mean) && mean != 0)
        means.insert(mean);
      for (double &value : ledger.firstStage[point])
        value *= sign;
    }
    indifference = goal.indifference.around(means.empty() ? 1 : *means.begin());
    contest.emplace(std::exchange(ledger.firstStage, {}), indifference, study.confidence);
    if (const size_t absent = live.size() - contest->contenders().size())
      result.notes.push_back(fmt::format(
          "{} of the points took no part in the selection: {} had fewer than two values in their "
          "first {} replications",
          absent, study.measures[goal.measure].name, done));
  }
  if (contest->contenders().size() > 1)
    contest->screen(done, meanOf);
}

void Schedule::review() {
  std::set<uint64_t> contending;
  uint64_t nextTarget = UINT64_MAX;
  if (study.goal) {
    screen();
    if (contest->contenders().size() > 1) {
      contending.insert(contest->contenders().begin(), contest->contenders().end());
      nextTarget = done + (done + 4) / 5;
    }
  }

  std::set<uint64_t> kept;
  for (const uint64_t point : live) {
    const uint64_t needed = study.precision ? neededForPrecision(point) : 0;
    if (needed && done == study.replications)
      imprecise.push_back(point);
    if (needed && contending.empty())
      nextTarget = std::min(nextTarget, needed);
    if ((needed || contending.contains(point)) && done < study.replications)
      kept.insert(point);
  }
  if (study.baseline && !kept.empty())
    kept.insert(*study.baseline);
  for (const uint64_t point : live)
    if (!kept.contains(point))
      ledger.retire(point);
  live.assign(kept.begin(), kept.end());
  if (live.empty())
    conclude();
  else
    aimAt(nextTarget);
}

void Schedule::conclude() {
  if (!imprecise.empty())
    result.notes.push_back(fmt::format(
        "the precision of {} was not reached in {} replications{}; raise --replications",
        describe(*study.precision), done, atPoints(study.design, imprecise)));
  if (!contest || contest->contenders().empty())
    return;

  const std::vector<uint64_t> &left = contest->contenders();
  Selection selection{left.front(), {left.begin() + 1, left.end()}, indifference};
  const std::string lead = fmt::format(
      "{} has the {} mean {}", study.design.describe(selection.best),
      study.goal->maximises ? "greatest" : "least", study.measures[study.goal->measure].name);
  selection.verdict =
      selection.rivals.empty()
          ? fmt::format("{}, or is within {:.3g} of it, with {}% confidence (Kim-Nelson procedure)",
                        lead, indifference, study.confidence)
          : fmt::format("{} so far, but {} replications did not tell it from the mean{}; raise "
                        "--replications or --indifference (now {:.3g})",
                        lead, done, atPoints(study.design, selection.rivals), indifference);
  result.selection = std::move(selection);
}

} // namespace gpssc::rt
