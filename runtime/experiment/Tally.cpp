#include "gpssc/runtime/experiment/Tally.h"

#include "gpssc/runtime/core/Lookup.h"

namespace gpssc::rt {
namespace {

/// A replication that never touched an entity has zero counts there, and no mean time.
uint64_t untouched(const std::string &name, const Accumulator &values, uint64_t replications) {
  return isMeanOverEntries(attributeIn(name)) ? 0 : replications - values.size();
}

/// A sequential or compared study has the sketches of all its points at once.
size_t sketchCapacity(const Study &study) {
  constexpr uint64_t Most = 1 << 14, Least = 1 << 8, Shared = 1 << 22;
  if (!study.isSequential() && !study.baseline)
    return Most;
  return std::clamp(Shared / (study.design.pointCount * study.measures.size()), Least, Most);
}

} // namespace

Attribute attributeIn(std::string_view name) {
  const auto split = splitTypedAttribute(name.substr(0, name.find('$')));
  return split ? split->attribute : Attribute::X;
}

/// A steady queue now and then ends a run near its longest. A short one does so often enough that
/// it takes more than a few replications to tell.
bool Tally::Growth::isTelling(uint64_t outOf) const {
  const auto all = static_cast<double>(outOf);
  return 3 * whenLong > outOf || static_cast<double>(count) > all / 3 + std::sqrt(all);
}

void Tally::Cell::merge(const Cell &other) {
  values.merge(other.values);
  differences.merge(other.differences);
  if (sketch)
    sketch->merge(*other.sketch);
}

Tally::Cell Tally::emptyCell() const {
  Cell cell;
  if (study->wantsHistograms || !study->percentiles.empty())
    cell.sketch.emplace(sketchCapacity(*study));
  return cell;
}

Tally::RunTally &Tally::runTally(size_t run) {
  while (runs.size() <= run)
    runs.emplace_back().planned.resize(study->measures.size(), emptyCell());
  return runs[run];
}

void Tally::add(const Batch &batch, const Batch *baseline) {
  replications += batch.job.count;
  failed += batch.failures.size();
  warmup = batch.warmup;
  for (size_t run = 0; run < batch.runCount(); ++run) {
    RunTally &tally = runTally(run);
    tally.replications += std::ranges::count_if(std::span(batch.runs).first(batch.job.count),
                                                [&](uint32_t measured) { return measured > run; });
    for (size_t measure = 0; measure < batch.measureCount; ++measure) {
      Cell &cell = tally.planned[measure];
      const std::span<const double> values = batch.column(run, measure);
      cell.values.add(values);
      if (cell.sketch)
        for (const double value : values)
          cell.sketch->add(value);
      if (baseline && run < baseline->runCount()) {
        std::array<double, Job::MostReplications> differences;
        std::transform(values.begin(), values.end(),
                       &baseline->column(run, measure)[batch.job.first - baseline->job.first],
                       differences.begin(), std::minus());
        cell.differences.add(std::span(differences).first(values.size()));
      }
    }
  }
  addFindings(batch);
}

void Tally::addFindings(const Batch &batch) {
  // By name: the run that last had it, and its cell there.
  std::vector<std::pair<uint32_t, Cell *>> cells(batch.names.size());
  for (const Batch::Finding &finding : batch.discovered) {
    auto &[run, cell] = cells[finding.name];
    if (!cell || run != finding.run) {
      run = finding.run;
      cell =
          &runs[run].discovered.try_emplace(batch.names[finding.name], emptyCell()).first->second;
    }
    cell->values.add(finding.value);
    if (cell->sketch)
      cell->sketch->add(finding.value);
  }
  for (const Batch::Finding &finding : batch.growing) {
    constexpr double LongQueue = 20;
    Growth &growth = runs[finding.run].growing[batch.names[finding.name]];
    ++growth.count;
    growth.whenLong += finding.value >= LongQueue;
  }
}

void Tally::merge(const Tally &other) {
  replications += other.replications;
  failed += other.failed;
  warmup = other.warmup;
  for (size_t run = 0; run < other.runs.size(); ++run) {
    RunTally &into = runTally(run);
    const RunTally &from = other.runs[run];
    into.replications += from.replications;
    for (size_t i = 0; i < from.planned.size(); ++i)
      into.planned[i].merge(from.planned[i]);
    for (const auto &[name, cell] : from.discovered)
      into.discovered.try_emplace(name, emptyCell()).first->second.merge(cell);
    for (const auto &[name, growth] : from.growing) {
      into.growing[name].count += growth.count;
      into.growing[name].whenLong += growth.whenLong;
    }
  }
}

void Tally::clear() {
  replications = failed = 0;
  for (RunTally &tally : runs) {
    tally.replications = 0;
    for (Cell &cell : tally.planned) {
      cell.values.clear();
      cell.differences.clear();
      if (cell.sketch)
        cell.sketch = emptyCell().sketch;
    }
    tally.discovered.clear();
    tally.growing.clear();
  }
}

Summary Tally::summaryOf(size_t measure) const {
  return runs.empty() ? Summary() : runs[0].planned[measure].values.summarise(study->confidence);
}

std::vector<Summary> Tally::summaries() const {
  std::vector<Summary> all;
  for (const RunTally &tally : runs) {
    if (!tally.replications)
      break;
    for (const Cell &cell : tally.planned)
      all.push_back(cell.values.summarise(study->confidence));
    for (const auto &[name, cell] : tally.discovered) {
      Accumulator values = cell.values;
      values.addZeros(untouched(name, values, tally.replications));
      all.push_back(values.summarise(study->confidence));
    }
  }
  return all;
}

ResultRow Tally::rowOf(Cell &cell, size_t run, uint32_t measure) const {
  ResultRow row{static_cast<uint32_t>(run + 1), measure, cell.values.summarise(study->confidence),
                runs[run].replications - cell.values.size(),
                cell.differences.summarise(study->confidence)};
  // The sketch may have cut its values to just beyond the extremes.
  for (const double percentile : study->percentiles)
    row.quantiles.push_back(
        std::clamp(cell.sketch->quantile(percentile / 100), row.summary.least, row.summary.most));
  if (study->wantsHistograms)
    row.histogram = cell.sketch->histogram();
  return row;
}

PointResult Tally::summarise(const std::function<uint32_t(const std::string &)> &indexOf) {
  PointResult result{replications, failed, warmup.time};
  result.rows.reserve(runTally(0).planned.size());
  for (size_t run = 0; run < runs.size() && (run == 0 || runs[run].replications); ++run) {
    RunTally &tally = runs[run];
    for (uint32_t measure = 0; measure < tally.planned.size(); ++measure)
      result.rows.push_back(rowOf(tally.planned[measure], run, measure));
    for (auto &[name, cell] : tally.discovered) {
      const uint64_t zeros = untouched(name, cell.values, tally.replications);
      cell.values.addZeros(zeros);
      if (cell.sketch)
        cell.sketch->add(0, zeros);
      result.rows.push_back(rowOf(cell, run, indexOf(name)));
    }
    for (const auto &[name, growth] : tally.growing)
      if (growth.isTelling(tally.replications) && !std::ranges::count(result.growing, name))
        result.growing.push_back(name);
  }
  return result;
}

} // namespace gpssc::rt
