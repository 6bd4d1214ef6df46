// What the standard report holds, section by section, with World's headings and column widths.
#include "gpssc/runtime/report/Report.h"

#include "gpssc/runtime/core/Lookup.h"
#include "gpssc/runtime/core/Moves.h"

#include <fmt/format.h>
#include <numeric>

namespace gpssc::rt {
namespace {

Field count(std::integral auto value) { return static_cast<int64_t>(value); }
Field real(double value) { return Value{value}; }

class Reporter {
public:
  Reporter(Simulation &sim, ReportWriter &writer)
      : sim(sim), model(sim.model.info), writer(writer) {}

  void write() {
    summary();
    names();
    blocks();
    facilities();
    queues();
    storages();
    tables();
    userChains();
    groups<Group>("transaction_groups", "XACT GROUP          GROUP SIZE      RETRY");
    groups<NumberGroup>("numeric_groups", "NUMERIC GROUP       GROUP SIZE      RETRY");
    switches();
    savevalues();
    matrices();
    eventChains();
  }

private:
  template <class T, class Visit> void forEach(Visit visit) {
    for (Entity *entity : sortedEntities(sim, KindOf<T>))
      visit(static_cast<T &>(*entity), Field(reportedName(sim, *entity)),
            count(entity->retry.size));
  }
  Field read(Attribute attribute, Entity &entity) {
    return readAttribute(Run(sim), {}, attribute, entity);
  }

  void summary() {
    const Section section{"summary",
                          "           START TIME           END TIME  BLOCKS  FACILITIES  STORAGES",
                          {{"start_time", 0, 21},
                           {"end_time", 1, 18},
                           {"blocks", 1, 5},
                           {"facilities", 1, 8},
                           {"storages", 1, 10}}};
    writer.row(section, {real(sim.resetTime), real(sim.clock), count(model.blockCount()),
                         count(sortedEntities(sim, EntityKind::Facility).size()),
                         count(sortedEntities(sim, EntityKind::Storage).size())});
  }

  void names() {
    const Section section{"names",
                          "              NAME                       VALUE  ",
                          {{"name", 10, -24}, {"value", 0, 13}}};
    std::vector<size_t> order(model.names.size() - 1);
    std::iota(order.begin(), order.end(), 1);
    std::ranges::sort(order, {}, [&](size_t i) -> auto & { return model.names[i].spelling; });
    for (const size_t i : order) {
      const auto [value, number] = sim.names[i];
      const Value numbered = number ? Value{static_cast<double>(number)} : Value::unspecified();
      if (value.isAbsent() && model.policies().numbersByClass)
        continue;
      writer.row(section, {model.names[i].spelling, value.isAbsent() ? numbered : value});
    }
  }

  void blocks() {
    const Section section{"blocks",
                          " LABEL              LOC  BLOCK TYPE     ENTRY COUNT CURRENT COUNT RETRY",
                          {{"label", 0, -16},
                           {"location", 0, 5},
                           {"type", 4, -12},
                           {"entries", 0, 10},
                           {"current", 0, 14},
                           {"retry", 0, 8}}};
    std::vector<Field> labels(model.blocks.size());
    for (const NameInfo &name : model.names)
      labels[name.block] = name.spelling;
    refreshCurrentCounts(sim);
    for (uint32_t block = 1; block <= model.blockCount(); ++block)
      writer.row(section, {labels[block], count(block), info(model.blocks[block].verb).spelling,
                           entryCount(sim, block), sim.blockCounts[block].current,
                           count(sim.blocks[block].retry.size)});
  }

  void facilities() {
    const Section section{
        "facilities",
        "FACILITY         ENTRIES  UTIL.   AVE. TIME AVAIL. OWNER PEND INTER RETRY DELAY",
        {{"name", 1, -15},
         {"entries", 1, 6},
         {"utilisation", 1, 8},
         {"mean_time", 1, 11},
         {"available", 1, 2},
         {"owner", 1, 8},
         {"pending", 1, 4},
         {"interrupted", 1, 4},
         {"retry", 1, 5},
         {"delayed", 1, 6}}};
    forEach<Facility>([&](Facility &f, Field name, Field retry) {
      writer.row(section, {name, f.entries, real(meanContent(sim, f)), read(Attribute::FT, f),
                           count(!f.unavailable), count(f.owner ? f.owner->number : 0),
                           count(f.contention ? f.contention->pending.size() : 0),
                           count(f.contention ? f.contention->interrupted.size() : 0), retry,
                           count(f.delay.size())});
    });
  }

  void queues() {
    const Section section{
        "queues",
        "QUEUE              MAX CONT. ENTRY ENTRY(0) AVE.CONT. AVE.TIME   AVE.(-0) RETRY",
        {{"name", 1, -16},
         {"max", 1, 4},
         {"content", 1, 4},
         {"entries", 1, 6},
         {"zero_entries", 1, 6},
         {"mean_content", 1, 9},
         {"mean_time", 1, 10},
         {"mean_nonzero_time", 1, 10},
         {"retry", 1, 3}}};
    forEach<Queue>([&](Queue &q, Field name, Field retry) {
      writer.row(section,
                 {name, q.most, q.content, q.entries, q.zeroEntries, read(Attribute::QA, q),
                  read(Attribute::QT, q), read(Attribute::QX, q), retry});
    });
  }

  void storages() {
    const Section section{
        "storages",
        "STORAGE            CAP. REM. MIN. MAX.  ENTRIES AVL.  AVE.C. UTIL. RETRY DELAY",
        {{"name", 1, -16},
         {"capacity", 1, 4},
         {"remaining", 1, 4},
         {"min", 1, 3},
         {"max", 1, 5},
         {"entries", 1, 8},
         {"available", 1, 3},
         {"mean_content", 1, 8},
         {"utilisation", 1, 6},
         {"retry", 1, 4},
         {"delayed", 1, 4}}};
    forEach<Storage>([&](const Storage &s, Field name, Field retry) {
      const double mean = meanContent(sim, s);
      writer.row(section,
                 {name, s.capacity, s.freeUnits(), s.least, s.most, s.entries,
                  count(!s.unavailable), real(mean), real(mean / static_cast<double>(s.capacity)),
                  retry, count(s.delay.size())});
    });
  }

  /// The classes run from the first that is used to the last, with any empty ones between.
  void tables() {
    const Section section{
        "tables",
        "TABLE              MEAN    STD.DEV.       RANGE           RETRY FREQUENCY CUM.%",
        {{"name", 1, -14}, {"mean", 1, 8}, {"deviation", 1, 8}, {"retry", 1, 27}},
        Section::Classes};
    forEach<Table>([&](Table &t, Field name, Field retry) {
      writer.row(section, {name, read(Attribute::TB, t), read(Attribute::TD, t), retry});
      const auto limit = [&](int64_t i) {
        const bool isOpenEnd = i < 0 || i == std::ssize(t.classes) - 1;
        return isOpenEnd ? Field() : real(t.firstLimit + static_cast<double>(i) * t.width);
      };
      for (int64_t i = 0, cumulative = 0; cumulative < t.weight; ++i)
        if (cumulative += t.classes[i]; cumulative)
          writer.detail(section, {limit(i - 1), limit(i), t.classes[i],
                                  real(100 * static_cast<double>(cumulative) /
                                       static_cast<double>(t.weight))});
    });
  }

  void userChains() {
    const Section section{"user_chains",
                          "USER CHAIN         SIZE RETRY  AVE.CONT   ENTRIES  MAX     AVE.TIME",
                          {{"name", 1, -16},
                           {"size", 1, 5},
                           {"retry", 1, 4},
                           {"mean_content", 1, 10},
                           {"entries", 1, 8},
                           {"max", 1, 5},
                           {"mean_time", 1, 12}}};
    forEach<UserChain>([&](UserChain &c, Field name, Field retry) {
      writer.row(section, {name, c.content, retry, read(Attribute::CA, c), c.entries, c.most,
                           read(Attribute::CT, c)});
    });
  }

  template <class T> void groups(std::string_view key, std::string_view heading) {
    const Section section{key, heading, {{"name", 1, -16}, {"size", 1, 8}, {"retry", 1, 12}}};
    forEach<T>([&](const T &group, Field name, Field retry) {
      writer.row(section, {name, count(group.members.size()), retry});
    });
  }

  void switches() {
    const Section section{"logic_switches",
                          "LOGICSWITCH             VALUE       RETRY",
                          {{"name", 1, -22}, {"value", 1, 3}, {"retry", 1, 11}}};
    forEach<Switch>([&](const Switch &s, Field name, Field retry) {
      writer.row(section, {name, truncate(s.value.raw), retry});
    });
  }

  void savevalues() {
    const Section section{"savevalues",
                          "SAVEVALUE               RETRY       VALUE",
                          {{"name", 1, -22}, {"retry", 1, 3}, {"value", 1, 14}},
                          Section::None,
                          28};
    forEach<Savevalue>([&](const Savevalue &s, Field name, Field retry) {
      writer.row(section, {name, retry, s.value});
    });
  }

  void matrices() {
    const Section section{"matrices",
                          "MATRIX          RETRY    INDICES              VALUE",
                          {{"name", 1, -16}, {"retry", 1, 2}},
                          Section::Elements};
    forEach<Matrix>([&](const Matrix &m, Field name, Field retry) {
      writer.row(section, {name, retry});
      std::vector<int64_t> indices(m.rank, 1);
      for (const Value element : m.elements) {
        writer.detail(section, {fmt::format("{}", fmt::join(indices, ",")), element});
        int64_t d = m.rank - 1;
        for (; d > 0 && indices[d] == m.sizes[d]; --d)
          indices[d] = 1;
        ++indices[d];
      }
    });
  }

  /// Numbered parameters come first, ascending; then named ones, the last numbered first.
  void eventChains() {
    std::vector<std::pair<int64_t, Field>> parameters, named;
    for (const Entity *entity : sortedEntities(sim, EntityKind::Parameter)) {
      const int64_t cell = static_cast<const Parameter *>(entity)->cell();
      const NameId name =
          entity->number < FirstNameNumber ? NameId::None : displayName(sim, *entity);
      if (name == NameId::None)
        parameters.emplace_back(cell, model.writtenNumber(entity->kind, entity->number));
      else
        named.emplace_back(cell, model[name].spelling);
    }
    parameters.insert(parameters.end(), named.rbegin(), named.rend());

    const auto chain = [](std::string_view key, std::string_view heading, std::string_view time) {
      return Section{key,
                     heading,
                     {{"transaction", 0, 6},
                      {"priority", 1, 4},
                      {time, 1, 15},
                      {"assembly_set", 3, 4},
                      {"current_block", 1, 6},
                      {"next_block", 1, 6}},
                     Section::Parameters};
    };
    const auto describe = [&](const Section &section, const Transaction &x, double time) {
      const bool returns =
          x.hasExtras() && x.extras->executed && x.nextBlock == x.extras->executed + 1;
      writer.row(section,
                 {count(x.number), count(x.priority), real(time), count(x.family(model.facts)),
                  count(x.currentBlock), count(returns ? x.extras->executor + 1 : x.nextBlock)});
      for (const auto &[cell, name] : parameters)
        if (const Value value = cellOf(model.facts, x, cell); !value.isAbsent())
          writer.detail(section, {name, value});
    };

    const Section current = chain(
        "current_events", "CEC XN   PRI          M1      ASSEM  CURRENT  NEXT  PARAMETER    VALUE",
        "mark_time");
    // The rescan policy wakes nobody, so which of the refused we have woken is no part of the
    // result.
    for (const Transaction *x = sim.currentEvents.first(); x; x = x->link)
      if (!model.facts[Fact::Rescans] || !(x->flags & Transaction::OnRetryChains))
        describe(current, *x, x->mark);
    const Section future =
        chain("future_events",
              "FEC XN   PRI         BDT      ASSEM  CURRENT  NEXT  PARAMETER    VALUE", "due_time");
    for (const Transaction *x : futureEvents(sim))
      describe(future, *x, x->due);
  }

  Simulation &sim;
  const ModelInfo &model;
  ReportWriter &writer;
};

} // namespace

std::string reportedName(const Simulation &sim, const Entity &entity) {
  const std::string name = label(sim, entity);
  const bool needsType = sim.model.info.foldsCellType(entity.kind) && isDigit(name[0]) &&
                         cellTypeOf(entity.number) != CellType::Fullword;
  return needsType ? CellTypeLetters[entity.number % CellTypeCount] + name : name;
}

const DetailKeys &detailKeys(Section::Details details) {
  static const DetailKeys keys[] = {
      {},
      {"classes", {"above", "up_to", "frequency", "cumulative_percent"}},
      {"elements", {"indices", "value"}},
      {"parameters", {"parameter", "value"}}};
  return keys[details];
}

void writeReport(Simulation &sim, ReportWriter &writer, bool interrupted) {
  writer.beginReport(interrupted);
  Reporter(sim, writer).write();
  writer.endReport();
}

} // namespace gpssc::rt
