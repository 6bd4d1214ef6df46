#include "gpssc/runtime/experiment/Schedule.h"

#include "gpssc/runtime/core/Math.h"
#include "gpssc/runtime/experiment/Messages.h"

#include <numeric>
#include <set>

namespace gpssc::rt {
namespace {

/// Fewer would estimate a variance so poorly that a study often stopped too soon.
constexpr uint64_t FirstStageSize = 30;
/// A measure that has so far been constant, or had no value, may be about a rare event.
constexpr uint64_t PatienceWithNothing = 1000;
/// A selection keeps its first stage in memory, and lengthens it only up to so many values.
constexpr uint64_t MostFirstStageValues = 1 << 22;
/// The baseline runs ahead of the other points by about so many values.
constexpr uint64_t BaselineValues = 1 << 19;

bool isConstant(const Summary &summary) {
  return summary.count < 2 || summary.least == summary.most;
}

/// After so many replications with one value, an event that has not been seen is too rare to move
/// the mean by what is allowed, if it would change the value by 1 or to 0.
double patienceWith(const Summary &constant, double allowed, double confidence) {
  if (!(allowed > 0))
    return PatienceWithNothing;
  const double jump = constant.mean == 0 ? 1 : std::min(std::abs(constant.mean), 1.0);
  return std::max<double>(PatienceWithNothing, -math::log(1 - confidence / 100) * jump / allowed);
}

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
  const std::vector<Summary> summaries = ledger.tallyOf(point).summaries();
  // Among the default measures, some are constant in nearly every model.
  const bool isPatient = !study.discovers || std::ranges::all_of(summaries, isConstant);
  for (const Summary &summary : summaries) {
    const double halfWidth = summary.high - summary.mean;
    const double allowed = study.precision->around(summary.mean);
    if (summary.count == 1) {
      needed = std::max<double>({needed, PatienceWithNothing, 2 * count});
    } else if (isConstant(summary)) {
      if (const double patience = patienceWith(summary, allowed, study.confidence);
          isPatient && count < patience)
        needed = std::max(needed, patience);
    } else if (halfWidth > allowed) {
      needed = std::max(needed, count * (halfWidth / allowed) * (halfWidth / allowed));
    }
  }
  // An early variance is rough, so growth is bounded both ways.
  return needed > 0 ? static_cast<uint64_t>(std::clamp(needed, 1.05 * count, 4 * count)) + 1 : 0;
}

/// Lower is better.
double Schedule::costOf(uint64_t point) const {
  const double mean = ledger.tallyOf(point).summaryOf(study.goal->measure).mean;
  return study.goal->maximises ? -mean : mean;
}

/// Returns false if the first stage must be longer.
bool Schedule::openContest() {
  // A share is of the best mean or, if that is 0, of the nearest that is not.
  std::set<double> means;
  for (const uint64_t point : live)
    if (const double mean = costOf(point); !std::isnan(mean) && mean != 0)
      means.insert(mean);
  indifference = study.goal->indifference.around(means.empty() ? 1 : *means.begin());
  Contest trial(ledger.firstStage, indifference, study.confidence);
  if (done < study.replications && 2 * done * live.size() <= MostFirstStageValues &&
      ((!trial.varies() && done < PatienceWithNothing) ||
       trial.lacksEvents(std::bind_front(&Schedule::costOf, this))))
    return false;

  contest = std::move(trial);
  ledger.firstStage.clear();
  if (const size_t absent = live.size() - contest->contenders().size())
    result.notes.push_back(fmt::format(
        "{} of the points took no part in the selection: {} had fewer than two values in their "
        "first {} replications",
        absent, study.measures[study.goal->measure].name, done));
  return true;
}

void Schedule::review() {
  std::set<uint64_t> contending;
  uint64_t nextTarget = UINT64_MAX;
  if (study.goal) {
    if (!contest && !openContest()) {
      aimAt(2 * done);
      for (std::vector<double> &values : ledger.firstStage)
        values.resize(target, Summary::Unknown);
      return;
    }
    if (contest->contenders().size() > 1)
      contest->screen(done, std::bind_front(&Schedule::costOf, this));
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
