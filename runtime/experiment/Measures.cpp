#include "gpssc/runtime/experiment/Measures.h"

#include "gpssc/runtime/common/Spelling.h"
#include "gpssc/runtime/core/Moves.h"
#include "gpssc/runtime/experiment/Messages.h"

namespace gpssc::rt {
namespace {

using enum Attribute;
constexpr std::array MainStatistics{FC, FR, FT, QC, QA, QT, QM, SC, SA, SR, TB, TD, CA, CT, X};

std::string spell(const ModelInfo &model, const Mention &subject, Attribute attribute) {
  std::string prefix(info(attribute).spelling);
  if (model.foldsCellType(subject.kind) && cellTypeOf(subject.number) != CellType::Fullword)
    prefix += CellTypeLetters[subject.number % CellTypeCount];
  return subject.name == NameId::None
             ? fmt::format("{}{}", prefix, model.writtenNumber(subject.kind, subject.number))
             : fmt::format("{}${}", prefix, model[subject.name].spelling);
}

/// Every SNA that the model's text gives a subject to, and its ampervariables.
std::vector<std::string> measurable(const ModelInfo &model) {
  std::vector<std::string> all{"AC1", "C1", "TG1"};
  for (const Mention &subject : model.mentions)
    for (size_t i = 0; i < std::size(Attributes); ++i)
      if (const auto attribute = static_cast<Attribute>(i); Attributes[i].kind == subject.kind &&
                                                            subject.kind != EntityKind::Location &&
                                                            !needsTransaction(attribute))
        all.push_back(spell(model, subject, attribute));
  for (const NameInfo &name : model.names) {
    if (name.block)
      all.insert(all.end(), {"N$" + name.spelling, "W$" + name.spelling});
    if (name.spelling.starts_with('&'))
      all.push_back(name.spelling);
  }
  return all;
}

void checkSubject(const ModelInfo &model, const Sna &sna) {
  const Mention &subject = sna.subject;
  if (sna.isAmpervariable())
    return;
  if (subject.kind == EntityKind::Location) {
    const int64_t block = subject.name == NameId::None ? subject.number : model[subject.name].block;
    if (!info(sna.attribute).isAtomic && (block < 1 || block > model.blockCount()))
      throw CommandError("the model has no such block");
  } else if (!std::ranges::count(model.mentions, subject)) {
    const bool mayBeComputed =
        std::ranges::count(model.computedKinds, subject.kind) &&
        (subject.number > 0 || (subject.name != NameId::None && !model.policies().numbersByClass));
    if (!mayBeComputed)
      throw CommandError(fmt::format("the model has no such {}", info(subject.kind).noun));
  }
}

/// For a bare class, which is what a shell leaves of QT$Line, all that it could have been.
std::string suggest(const ModelInfo &model, std::string_view typed) {
  std::vector<std::string> candidates = measurable(model);
  if (!findSpelling<Attribute>(Attributes, upperCase(typed)))
    return suggestion(typed, candidates);
  std::erase_if(candidates, [&](const std::string &candidate) {
    return !candidate.starts_with(upperCase(typed) + '$');
  });
  return candidates.empty() ? "" : fmt::format("; the model has {}", someOf(candidates));
}

/// A steady queue ends at about its mean. One that has grown evenly since clock 0 ends at its
/// longest, which is `ratio` times its mean. The test lies half-way between the two.
template <class Line> bool isGrowing(const Simulation &sim, const Line &line) {
  if (line.content < 3 || 4 * line.content < 3 * line.most || sim.clock == sim.resetTime)
    return false;
  const double ratio = 2 * sim.clock / (sim.clock + sim.resetTime);
  return static_cast<double>(line.content) >= (1 + ratio) / 2 * meanContent(sim, line) + 1;
}

} // namespace

MeasureName Measure::describe() const {
  return {name, std::string(divisor ? "ratio" : info(sna.attribute).meaning)};
}

Measure parseMeasure(const Model &model, std::string_view option, const std::string &text) {
  const auto parse = [&](std::string_view part) {
    try {
      const Sna sna = parseSna(model, part);
      checkSubject(model.info, sna);
      return sna;
    } catch (const CommandError &error) {
      refuse("{} '{}': {}{}", option, text, error.what(), suggest(model.info, part));
    }
  };
  const std::vector<std::string_view> parts = split(text, '/');
  if (parts.empty() || parts.size() > 2 || text.find(';') != std::string::npos)
    refuse("{} '{}': a measure is an SNA or the ratio of two; for more, define a VARIABLE", option,
           text);
  return {text, parse(parts[0]), parts.size() == 2 ? std::optional(parse(parts[1])) : std::nullopt};
}

std::vector<Measure> defaultMeasures(const ModelInfo &model) {
  std::vector<Measure> measures{{"AC1", {AC1, {EntityKind::Location}}}};
  for (const Mention &subject : model.mentions)
    for (const Attribute attribute : MainStatistics)
      if (info(attribute).kind == subject.kind)
        measures.push_back({spell(model, subject, attribute), {attribute, subject}});
  return measures;
}

Gauges::Gauges(Simulation &sim, std::span<const Measure> measures, bool discovers)
    : sim(sim), discovers(discovers && !sim.model.info.computedKinds.empty()) {
  for (const Measure &measure : measures) {
    Gauge &gauge = gauges.emplace_back(&measure);
    gauge.reader = statisticReader(measure.sna.attribute);
    if (gauge.reader && !measure.divisor && measure.sna.subject.slot >= 0)
      gauge.entity = &sim.fixedEntity(measure.sna.subject.slot);
  }
}

void Gauges::begin(Batch &next) {
  batch = &next;
  names.clear();
}

/// NaN if there is no number to count.
double Gauges::valueOf(const Sna &sna, Entity *subject) const {
  const std::optional<Value> value = observe(sim, sna, subject);
  if (value && value->isString())
    return parseNumber(trim(value->string().text)).value_or(Summary::Unknown);
  return !value || value->isUnspecified() ? Summary::Unknown : toNumber(Run(sim), {}, *value);
}

double Gauges::valueOf(const Measure &measure) const {
  const double value = valueOf(measure.sna, findSubject(sim, measure.sna.subject));
  if (!measure.divisor)
    return value;
  const double ratio =
      value / valueOf(*measure.divisor, findSubject(sim, measure.divisor->subject));
  return std::isfinite(ratio) ? ratio : Summary::Unknown;
}

void Gauges::read(uint64_t row) {
  const uint32_t run = batch->runs[row]++;
  const size_t stride = batch->stride;
  double *cell = batch->columns(run) + row;
  for (const auto &[measure, entity, reader] : gauges) {
    if (entity && entity->number)
      *cell = reader(sim, *entity);
    else
      *cell = measure->sna.attribute == AC1 && !measure->divisor ? sim.clock : valueOf(*measure);
    cell += stride;
  }
  if (discovers)
    discover(row, run);
  noteGrowth<Queue>(Q, row, run);
  noteGrowth<UserChain>(CH, row, run);
}

Mention Gauges::mentionOf(const Entity &entity) const {
  const NameId name = displayName(sim, entity);
  const bool isNumbered = name == NameId::None || sim.model.info.policies().numbersByClass;
  return {entity.kind, name, isNumbered ? entity.number : 0};
}

uint32_t Gauges::nameOf(const Mention &subject, Attribute attribute) {
  const auto [entry, isNew] = names.try_emplace({subject, attribute}, batch->names.size());
  if (isNew)
    batch->names.push_back(spell(sim.model.info, subject, attribute));
  return entry->second;
}

void Gauges::discover(uint64_t row, uint32_t run) {
  const ModelInfo &model = sim.model.info;
  for (const EntityKind kind : model.computedKinds) {
    if (kind == EntityKind::Parameter)
      continue;
    for (Entity *e = sim.directories[static_cast<size_t>(kind)].all; e; e = e->nextOfKind) {
      const Mention subject = mentionOf(*e);
      if (std::ranges::binary_search(model.mentions, subject))
        continue;
      for (const Attribute attribute : MainStatistics)
        if (info(attribute).kind == kind)
          batch->discovered.push_back(
              {row, run, nameOf(subject, attribute), valueOf({attribute, subject}, e)});
    }
  }
}

template <class Line> void Gauges::noteGrowth(Attribute content, uint64_t row, uint32_t run) {
  sim.forEach<Line>([&](const Line &line) {
    if (isGrowing(sim, line)) [[unlikely]]
      batch->growing.push_back(
          {row, run, nameOf(mentionOf(line), content), static_cast<double>(line.content)});
  });
}

} // namespace gpssc::rt
