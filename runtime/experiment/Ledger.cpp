#include "gpssc/runtime/experiment/Ledger.h"

#include "gpssc/runtime/experiment/Messages.h"

namespace gpssc::rt {
namespace {

/// By kind, then by entity with numbers in their order, then by attribute.
auto placeInSummary(std::string_view name) {
  const size_t stem = std::min(name.find_first_of("$0123456789"), name.size());
  const std::string_view entity = name.substr(stem);
  return std::tuple(info(attributeIn(name)).kind,
                    entity.starts_with('$') ? SIZE_MAX : entity.size(), entity, name);
}

std::string replayOptions(const Study &study, uint64_t point, uint64_t replication) {
  if (!study.seed)
    return {};
  std::string text;
  for (const Design::Factor &factor : study.design.factors)
    text += shellOption("--set", fmt::format("{}={}", factor.name, factor.levelAt(point)));
  return fmt::format("{}{}--seed {} --replay {}", study.replayOptions, text, *study.seed,
                     replication);
}

} // namespace

Ledger::Ledger(StudyResult &result) : result(result), study(result.study) {
  if (!study.shard)
    result.points.resize(study.design.pointCount);
}

void Ledger::inspect(const Batch &batch) {
  const Job &job = batch.job;
  if (study.goal && std::ranges::any_of(std::span(batch.runs).first(job.count),
                                        [](uint32_t runs) { return runs > 1; }))
    refuseSeveralRuns();
  if (!firstStage.empty() && batch.runCount())
    std::ranges::copy(batch.column(0, study.goal->measure), &firstStage[job.point][job.first - 1]);
  const bool isBaseline = study.baseline == job.point && !study.shard;
  if (!isBaseline && batch.failures.empty() && !batch.limit && !batch.interrupted &&
      !batch.droppedFiles)
    return;

  const std::scoped_lock lock(mutex);
  for (size_t run = 0; isBaseline && run < batch.runCount(); ++run)
    for (size_t measure = 0; measure < batch.measureCount; ++measure)
      std::ranges::copy(batch.column(run, measure), baseline.columns(run) +
                                                        measure * baseline.stride +
                                                        (job.first - baseline.job.first));
  // The failure that is shown is the first in the study's order, whichever came first in time.
  for (const auto &[row, fault] : batch.failures) {
    const Failure failure{job.point, job.first + row, fault};
    const auto [entry, isNew] = failures.try_emplace({fault.kind, fault.location}, failure);
    Failure &group = entry->second;
    const uint64_t count = isNew ? 1 : group.count + 1;
    if (failure.order() < group.order())
      group = failure;
    group.count = count;
  }
  if (batch.limit && (!limit || std::pair(job.point, job.end()) < limit->order()))
    limit = {job.point, job.end(), *batch.limit};
  if (batch.interrupted)
    result.ending = StudyResult::Interrupted;
  result.droppedFiles |= batch.droppedFiles;
}

void Ledger::settle(uint64_t point, Tally &tally) {
  const auto isComplete = [&](const Tally &sums) {
    return sums.size() == study.replications && !study.isSequential();
  };
  if (isComplete(tally)) {
    summarise(point, tally);
  } else if (tally.size()) {
    std::unique_lock lock(mutex);
    const auto entry = tallies.try_emplace(point, study).first;
    entry->second.merge(tally);
    if (isComplete(entry->second)) {
      const auto complete = tallies.extract(entry);
      lock.unlock();
      summarise(point, complete.mapped());
    }
  }
  tally.clear();
}

void Ledger::retire(uint64_t point) { summarise(point, tallies.extract(point).mapped()); }

void Ledger::summarise(uint64_t point, Tally &tally) {
  result.points[point] = tally.summarise([&](const std::string &name) {
    const std::scoped_lock lock(mutex);
    return discoveries.try_emplace(name, study.measures.size() + discoveries.size()).first->second;
  });
  if (!tally.warmup.settles) {
    const std::scoped_lock lock(mutex);
    unsettled.push_back(point);
  }
}

/// They were numbered as the threads came upon them.
void Ledger::orderDiscoveries() {
  std::vector<std::pair<std::string, uint32_t>> found(discoveries.begin(), discoveries.end());
  std::ranges::sort(found, {}, [](const auto &entry) { return placeInSummary(entry.first); });
  std::vector<uint32_t> renumbered(study.measures.size() + found.size());
  for (const auto &[name, number] : found) {
    renumbered[number] = static_cast<uint32_t>(result.measures.size());
    result.measures.push_back({name, std::string(info(attributeIn(name)).meaning)});
  }
  for (PointResult &point : result.points) {
    for (ResultRow &row : point.rows)
      if (row.measure >= study.measures.size())
        row.measure = renumbered[row.measure];
    std::ranges::sort(point.rows, {},
                      [](const ResultRow &row) { return std::pair(row.run, row.measure); });
  }
}

void Ledger::finish(const Explain &explain) {
  result.measures = study.measures;
  if (limit && result.ending == StudyResult::Complete)
    result.ending = StudyResult::ReachedLimit;
  if (result.ending != StudyResult::Complete)
    result.points.clear();
  if (!discoveries.empty())
    orderDiscoveries();
  std::ranges::sort(unsettled);

  std::vector<Failure> shown;
  if (result.ending == StudyResult::ReachedLimit)
    shown.push_back(*limit);
  if (result.ending == StudyResult::Complete)
    for (const auto &[cause, failure] : failures)
      shown.push_back(failure);
  std::ranges::sort(shown, {}, &Failure::order);
  for (const auto &[point, replication, fault, count] : shown)
    result.failures.push_back({count, explain(point, replication, fault),
                               replayOptions(study, point, replication), point, replication});
}

} // namespace gpssc::rt
