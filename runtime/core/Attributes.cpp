// The system numerical attributes, and the blocks that search entities by them.
#include "gpssc/runtime/core/Lookup.h"
#include "gpssc/runtime/core/Moves.h"

#include <cmath>

namespace gpssc::rt {

OUT_OF_LINE bool holdsRelative(Run run, const Transaction &x, int64_t block) {
  bool found = false;
  if (run.sim.blockCounts[block].current)
    run.sim.transactions.forEachLive([&](const Transaction &other) {
      found |= other.currentBlock == block && other.family(run.facts) == x.family(run.facts);
    });
  return found;
}

namespace {

/// A zero divisor gives 0.
double ratio(double dividend, double divisor) { return divisor != 0 ? dividend / divisor : 0; }

double meanTime(const Simulation &sim, const Occupancy &occupancy, int64_t entries) {
  return ratio(occupancy.integral(sim.clock), static_cast<double>(entries));
}

double meanTime(const Simulation &sim, const Occupancy &occupancy) {
  return meanTime(sim, occupancy, occupancy.entries);
}

double deviation(const Table &table) {
  if (table.weight < 2)
    return 0;
  const auto n = static_cast<double>(table.weight);
  return std::sqrt(std::max(0.0, table.squares / (n - 1) - table.sum * table.sum / (n * (n - 1))));
}

double readStatistic(Run run, At at, Attribute attribute, Entity &entity) {
  Simulation &sim = run.sim;
  const auto chain = [&]() -> auto & { return static_cast<UserChain &>(entity); };
  const auto facility = [&]() -> auto & { return static_cast<Facility &>(entity); };
  const auto queue = [&]() -> auto & { return static_cast<Queue &>(entity); };
  const auto storage = [&]() -> auto & { return static_cast<Storage &>(entity); };
  const auto table = [&]() -> auto & { return static_cast<Table &>(entity); };
  const auto real = [](auto count) { return static_cast<double>(count); };

  const bool ofBlock = info(attribute).kind == EntityKind::Location;
  watch(run, ofBlock ? sim.blocks[entity.number].retry : entity.retry);
  using enum Attribute;
  switch (attribute) {
  case CA: return meanContent(sim, chain());
  case CC: return real(chain().entries);
  case CH: return real(chain().content);
  case CM: return real(chain().most);
  case CT: return meanTime(sim, chain());
  case F: return real(facility().content);
  case FC: return real(facility().entries);
  case FI: return real(facility().isInterrupted(run.facts));
  case FR: return 1000 * meanContent(sim, facility());
  case FT: return meanTime(sim, facility());
  case FV: return real(!facility().unavailable);
  case GN: return real(static_cast<NumberGroup &>(entity).members.size());
  case GT: return real(static_cast<Group &>(entity).members.size());
  case LS: return static_cast<Switch &>(entity).value.raw;
  case MB: return real(holdsRelative(run, active(run, at), entity.number));
  case N: return real(entryCount(sim, static_cast<uint32_t>(entity.number)));
  case W: return real(sim.blockCounts[entity.number].current);
  case Q: return real(queue().content);
  case QA: return meanContent(sim, queue());
  case QC: return real(queue().entries);
  case QM: return real(queue().most);
  case QT: return meanTime(sim, queue());
  case QX: return meanTime(sim, queue(), queue().entries - queue().zeroEntries);
  case QZ: return real(queue().zeroEntries);
  case R: return real(storage().freeUnits());
  case S: return real(storage().content);
  case SA: return meanContent(sim, storage());
  case SC: return real(storage().entries);
  case SE: return real(storage().content == 0);
  case SF: return real(storage().freeUnits() <= 0);
  case SM: return real(storage().most);
  case SR: return 1000 * meanContent(sim, storage()) / real(storage().capacity);
  case ST: return meanTime(sim, storage());
  case SV: return real(!storage().unavailable);
  case TB: return ratio(table().sum, real(table().weight));
  case TC: return real(table().entries);
  case TD: return deviation(table());
  default: __builtin_unreachable();
  }
}

/// Tests entities in turn, creating those that need no definition, until `found` says to stop.
template <class Found>
void search(Run run, At at, Attribute attribute, Relation relation, int64_t first, int64_t last,
            double reference, Found found) {
  constexpr int64_t MostSearched = 32767;
  if (last < first || last - first >= MostSearched)
    fail(run.sim, at, FaultKind::BadEntityRange, first, last);
  run.sim.fuel -= last - first;
  const EntityKind kind = info(attribute).kind;
  // The bounds have a cell type folded in, so that the entities of one type lie apart.
  const int64_t stride = run[Fact::NumbersByClass] && hasCellTypes(kind) ? CellTypeCount : 1;
  const auto read = [&](int64_t number) {
    Entity &entity =
        needsDefinition(kind) && !(run[Fact::NumbersByClass] && kind == EntityKind::Storage)
            ? gpssc_Find(run, at, kind, number, NameId::None)
            : gpssc_Make(run, at, kind, number, NameId::None);
    return toNumber(run, at, readAttribute(run, at, attribute, entity));
  };

  if (!isExtreme(relation)) {
    for (int64_t number = first; number <= last; number += stride)
      if (holds(relation, read(number), reference) && found(number / stride, /*supersedes=*/false))
        return;
    return;
  }
  const double sign = relation == Relation::Min ? 1 : -1;
  double best = Never;
  for (int64_t number = first; number <= last; number += stride) {
    const double value = sign * read(number);
    if (value <= best)
      found(number / stride, /*supersedes=*/value < best);
    best = std::min(best, value);
  }
}

} // namespace

double meanContent(const Simulation &sim, const Occupancy &occupancy) {
  return ratio(occupancy.integral(sim.clock), sim.clock - sim.resetTime);
}

[[gnu::always_inline]] Value readAttribute(Run run, At at, Attribute attribute, Entity &entity) {
  switch (attribute) {
  case Attribute::P: return gpssc_GetCell(run, at, static_cast<Parameter &>(entity).cell());
  case Attribute::MP:
    return {readClock(run) -
            toNumber(run, at, gpssc_GetCell(run, at, static_cast<Parameter &>(entity).cell()))};
  case Attribute::X: return gpssc_GetSavevalue(run, at, static_cast<Savevalue &>(entity));
  case Attribute::V:
  case Attribute::BV: return gpssc_VariableValue(run, at, entity);
  case Attribute::FN:
    return gpssc_FunctionValue(run, at, static_cast<Function &>(entity), DrawSite::TimeTies);
  default: return {readStatistic(run, at, attribute, entity)};
  }
}

bool isMeanOverEntries(Attribute attribute) {
  using enum Attribute;
  return std::ranges::count(std::array{CT, FT, QT, QX, ST, TB, TD}, attribute);
}

bool isMeaningful(Attribute attribute, const Entity &entity) {
  using enum Attribute;
  switch (attribute) {
  case CT: return static_cast<const UserChain &>(entity).entries;
  case FT: return static_cast<const Facility &>(entity).entries;
  case QT: return static_cast<const Queue &>(entity).entries;
  case QX:
    return static_cast<const Queue &>(entity).entries >
           static_cast<const Queue &>(entity).zeroEntries;
  case ST: return static_cast<const Storage &>(entity).entries;
  case TB: return static_cast<const Table &>(entity).weight;
  case TD: return static_cast<const Table &>(entity).weight > 1;
  default: return true;
  }
}

template <Attribute Which>
[[gnu::flatten]] static double readAtRest(Simulation &sim, Entity &entity) {
  Facts facts;
  facts.prove(Fact::NoRetries);
  return isMeaningful(Which, entity) ? readStatistic({sim, facts}, {}, Which, entity) : NAN;
}

template <Attribute... Usual> static StatisticReader readerAmong(Attribute attribute) {
  StatisticReader reader = nullptr;
  ((reader = attribute == Usual ? readAtRest<Usual> : reader), ...);
  return reader;
}

StatisticReader statisticReader(Attribute attribute) {
  using enum Attribute;
  return readerAmong<CA, CT, FC, FR, FT, Q, QA, QC, QM, QT, QX, SA, SC, SR, ST, TB, TC, TD>(
      attribute);
}

INLINE_OPERATION(double, Read, Attribute attribute, Entity &entity) {
  return readStatistic(run, at, attribute, entity);
}

INLINE_OPERATION(double, ReadAtomic, Attribute attribute) {
  switch (attribute) {
  case Attribute::A1: return static_cast<double>(active(run, at).family(run.facts));
  case Attribute::AC1: return readClock(run);
  case Attribute::C1: return readClock(run) - run.sim.resetTime;
  case Attribute::M1: return readClock(run) - active(run, at).mark;
  case Attribute::PR: return active(run, at).priority;
  case Attribute::TG1:
    watch(run, run.sim.clockWatchers);
    return static_cast<double>(run.sim.terminationsLeft);
  case Attribute::XN1: return static_cast<double>(active(run, at).number);
  // Z1 is a constant, so that results do not depend on the machine.
  default: return std::numeric_limits<int32_t>::max();
  }
}

/// Gives the first entity that passes, or 0.
INLINE_OPERATION(int64_t, Select, Attribute attribute, Relation relation, int64_t first,
                 int64_t last, double reference) {
  int64_t selected = 0;
  search(run, at, attribute, relation, first, last, reference,
         [&](int64_t number, bool supersedes) {
           if (!selected || supersedes)
             selected = number;
           return true;
         });
  return selected;
}

INLINE_OPERATION(int64_t, Count, Attribute attribute, Relation relation, int64_t first,
                 int64_t last, double reference) {
  int64_t count = 0;
  search(run, at, attribute, relation, first, last, reference, [&](int64_t, bool supersedes) {
    count = supersedes ? 1 : count + 1;
    return false;
  });
  return count;
}

} // namespace gpssc::rt
