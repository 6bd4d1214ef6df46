#include "gpssc/runtime/experiment/Tally.h"

#include "gpssc/runtime/core/Lookup.h"
#include "gpssc/runtime/core/Moves.h"

#include <cmath>
#include <fmt/format.h>

namespace gpssc::rt {
namespace {

using enum Attribute;
constexpr std::array MainStatistics{FC, FR, FT, QC, QA, QT, QM, SC, SA, SR, TB, TD, CA, CT, X};

Measure measureOf(const ModelInfo &model, const Mention &subject, Attribute attribute) {
  std::string prefix(info(attribute).spelling);
  if (model.foldsCellType(subject.kind) && cellTypeOf(subject.number) != CellType::Fullword)
    prefix += CellTypeLetters[subject.number % CellTypeCount];
  return {subject.name == NameId::None
              ? fmt::format("{}{}", prefix, model.writtenNumber(subject.kind, subject.number))
              : fmt::format("{}${}", prefix, model[subject.name].spelling),
          {attribute, subject}};
}

/// NaN if there is no number to count.
double numberFrom(Simulation &sim, const std::optional<Value> &value) {
  if (!value || value->isUnspecified())
    return Summary::Unknown;
  return toNumber(Run(sim), {}, *value);
}

} // namespace

std::vector<Measure> defaultMeasures(const ModelInfo &model) {
  std::vector<Measure> measures{{"AC1", {AC1, {EntityKind::Location}}}};
  for (const Mention &subject : model.mentions)
    for (const Attribute attribute : MainStatistics)
      if (info(attribute).kind == subject.kind)
        measures.push_back(measureOf(model, subject, attribute));
  return measures;
}

Tally::Tally(const Model &model, const Plan &plan) : model(model), plan(plan) {}

void Tally::observeRun(Simulation &sim) {
  for (const Measure &measure : plan.measures) {
    Entity *subject = findSubject(sim, measure.sna.subject);
    observed.push_back(numberFrom(sim, observe(sim, measure.sna, subject)));
  }
  if (plan.options.measures.empty())
    discover(sim);
  ++runsObserved;
}

void Tally::discover(Simulation &sim) {
  for (const EntityKind kind : model.info.computedKinds) {
    if (kind == EntityKind::Parameter)
      continue;
    for (Entity *e = sim.directories[static_cast<size_t>(kind)].all; e; e = e->nextOfKind) {
      const NameId name = displayName(sim, *e);
      const Mention subject{
          kind, name, name == NameId::None || model.info.policies().numbersByClass ? e->number : 0};
      if (std::ranges::binary_search(model.info.mentions, subject))
        continue;
      for (const Attribute attribute : MainStatistics)
        if (info(attribute).kind == kind)
          findings.push_back({runsObserved,
                              {subject, attribute},
                              numberFrom(sim, observe(sim, {attribute, subject}, e))});
    }
  }
}

void Tally::discard() {
  observed.clear();
  findings.clear();
  runsObserved = 0;
}

Tally::RunTally &Tally::runTally(size_t run) {
  while (runs.size() <= run)
    runs.emplace_back().planned.resize(plan.measures.size());
  return runs[run];
}

void Tally::commit() {
  const double *value = observed.data();
  for (size_t run = 0; run < runsObserved; ++run) {
    RunTally &tally = runTally(run);
    ++tally.replications;
    for (Accumulator &accumulator : tally.planned)
      if (const double number = *value++; !std::isnan(number))
        accumulator.add(number);
  }
  for (const Finding &finding : findings)
    if (Accumulator &accumulator = runs[finding.run].discovered[finding.what];
        !std::isnan(finding.value))
      accumulator.add(finding.value);
  discard();
}

void Tally::merge(const Tally &other) {
  for (size_t run = 0; run < other.runs.size(); ++run) {
    RunTally &into = runTally(run);
    const RunTally &from = other.runs[run];
    into.replications += from.replications;
    for (size_t i = 0; i < from.planned.size(); ++i)
      into.planned[i].merge(from.planned[i]);
    for (const auto &[what, accumulator] : from.discovered)
      into.discovered[what].merge(accumulator);
  }
}

void Tally::clear() { runs.clear(); }

std::vector<SummaryRow> Tally::summarise() const {
  std::vector<SummaryRow> rows;
  if (runs.empty())
    for (const Measure &measure : plan.measures)
      rows.push_back({1, measure, {}});
  for (size_t run = 0; run < runs.size(); ++run) {
    const RunTally &tally = runs[run];
    for (size_t i = 0; i < tally.planned.size(); ++i)
      rows.push_back({run + 1, plan.measures[i], tally.planned[i].summarise()});
    for (auto [what, accumulator] : tally.discovered) {
      // A replication that never touched the entity has zero counts there, and no mean time.
      if (!isMeanOverEntries(what.second))
        accumulator.addZeros(tally.replications - accumulator.size());
      rows.push_back(
          {run + 1, measureOf(model.info, what.first, what.second), accumulator.summarise()});
    }
  }
  return rows;
}

} // namespace gpssc::rt
