// The standard output of GPSS/H, which the classic dialect prints too. Entities that were never
// entered are left out.
#include "gpssc/runtime/core/Lookup.h"
#include "gpssc/runtime/core/Moves.h"
#include "gpssc/runtime/report/Report.h"

#include <boost/math/distributions/chi_squared.hpp>
#include <fmt/format.h>

namespace gpssc::rt {
namespace {

double ratio(double dividend, double divisor) { return divisor != 0 ? dividend / divisor : 0; }
std::string blankIfZero(std::integral auto count) { return count ? std::to_string(count) : ""; }
std::string clockText(double time) { return time != 0 ? fmt::format("{:.4f}", time) : "0.    "; }

constexpr std::array<std::string_view, CellTypeCount> TypeTitles{"Fullword", "Halfword", "Byte",
                                                                 "Floating Point"};

class Listing {
public:
  explicit Listing(Simulation &sim) : sim(sim), model(sim.model.info) {}

  std::string write() {
    line("Relative Clock: {}   Absolute Clock: {}", clockText(sim.clock - sim.resetTime),
         clockText(sim.clock));
    endSection();
    blocks();
    facilities();
    storages();
    queues();
    tables();
    userChains();
    savevalues();
    matrices();
    switches();
    streams();
    return std::move(text);
  }

private:
  template <class... Values> void line(fmt::format_string<Values...> format, Values &&...values) {
    text += std::exchange(heading, {});
    fmt::format_to(std::back_inserter(text), format, std::forward<Values>(values)...);
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }

  /// The heading appears with the first line, if there is one.
  void endSection() {
    if (std::exchange(heading, {}).empty())
      text += "\n\n\n";
  }

  template <class T, class Visit> void section(std::string_view title, Visit visit) {
    heading = title;
    for (Entity *entity : sortedEntities(sim, KindOf<T>))
      if (T &typed = static_cast<T &>(*entity); typed.entries)
        visit(typed, label(sim, typed));
    endSection();
  }

  double read(Attribute attribute, Entity &entity) {
    return readAttribute(Run(sim), {}, attribute, entity).raw;
  }

  /// Fifty to a page, in columns of ten.
  void blocks() {
    std::vector<std::string> labels(model.blocks.size());
    for (const NameInfo &name : model.names)
      labels[name.block] = name.spelling;
    refreshCurrentCounts(sim);
    for (uint32_t first = 1; first <= model.blockCount(); first += 50) {
      const uint32_t last = std::min(first + 49, model.blockCount());
      std::string row;
      for (uint32_t top = first; top <= last; top += 10)
        row += "Block Current     Total  ";
      line("{}", row);
      for (uint32_t left = first; left <= std::min(first + 9, last); ++left) {
        row.clear();
        for (uint32_t block = left; block <= last; block += 10) {
          const std::string name = labels[block].empty() ? std::to_string(block) : labels[block];
          const std::string current = blankIfZero(sim.blockCounts[block].current);
          // A long label borrows from the blanks before the current count.
          row += fmt::format("{}{:>{}} {:>9}  ", name, current.empty() ? "" : ' ' + current,
                             13 - std::min<size_t>(name.size(), 13), entryCount(sim, block));
        }
        line("{}", row);
      }
      endSection();
    }
  }

  void facilities() {
    section<Facility>(
        "          --Avg-Util-During--\n"
        "Facility  Total  Avail  Unavl     Entries    Average   Current  Percent  Seizing  "
        "Preempting\n"
        "           Time   Time   Time               Time/Xact   Status   Avail     Xact      "
        "Xact\n",
        [&](Facility &f, const std::string &name) {
          const Transaction *first = f.isPreempted() ? f.contention->interrupted.front() : f.owner;
          line("{:>8}{:7.3f}{:26} {:11.3f}{:>9}{:>17} {:>9}", name, meanContent(sim, f), f.entries,
               read(Attribute::FT, f), f.unavailable ? "UNAVAIL" : "AVAIL",
               blankIfZero(first && !f.cameByPreempt(first) ? first->number : 0),
               blankIfZero(f.cameByPreempt(f.owner) ? f.owner->number : 0));
        });
  }

  void storages() {
    section<Storage>("          --Avg-Util-During--\n"
                     " Storage  Total  Avail  Unavl     Entries    Average   Current  Percent    "
                     "Capacity     Average     Current     Maximum\n"
                     "           Time   Time   Time               Time/Unit   Status   Avail       "
                     "          Contents    Contents    Contents\n",
                     [&](Storage &s, const std::string &name) {
                       // The time for which a storage was unavailable is not kept.
                       const auto closes = [](const BlockInfo &block) {
                         return block.verb == Verb::Sunavail;
                       };
                       const double mean = meanContent(sim, s);
                       line("{:>8}{:7.3f}{:26} {:11.3f}{:>9}{:>8}{:13} {:11.3f}{:12}{:12}", name,
                            mean / static_cast<double>(s.capacity), s.entries,
                            read(Attribute::ST, s), s.unavailable ? "UNAVAIL" : "AVAIL",
                            std::ranges::any_of(model.blocks, closes) ? "" : "100.0", s.capacity,
                            mean, s.content, s.most);
                     });
  }

  void queues() {
    section<Queue>("   Queue     Maximum      Average       Total        Zero     Percent      "
                   "Average      $Average     Qtable     Current\n"
                   "            Contents     Contents      Entries     Entries     Zeros      "
                   "Time/Unit    Time/Unit     Number    Contents\n",
                   [&](Queue &q, const std::string &name) {
                     line("{:>8}{:12} {:12.3f} {:11} {:11}{:11.1f} {:13.3f} {:13.3f}{:>11}{:12}",
                          name, q.most, meanContent(sim, q), q.entries, q.zeroEntries,
                          100 * static_cast<double>(q.zeroEntries) / static_cast<double>(q.entries),
                          read(Attribute::QT, q), read(Attribute::QX, q),
                          blankIfZero(q.tables ? q.tables->number : 0), q.content);
                   });
  }

  void table(Table &t) {
    const double mean = read(Attribute::TB, t), deviation = read(Attribute::TD, t);
    const auto total = static_cast<double>(t.weight);
    line("Table {:>8}\n\nEntries in Table   Mean Argument   Standard Deviation   Sum of Arguments",
         label(sim, t));
    line("{:16.4f} {:15.4f} {:20.4f} {:18.4f}   Non-weighted\n", total, mean, deviation, t.sum);
    line("       Upper    Observed     Percent  Cumulative  Cumulative    Multiple   Deviation\n"
         "       Limit   Frequency    of Total  Percentage   Remainder     of Mean   from Mean");
    double cumulative = 0;
    for (size_t i = 0; i < t.classes.size(); ++i) {
      const auto count = static_cast<double>(t.classes[i]);
      if (count == 0)
        continue;
      const double share = 100 * (cumulative += count) / total;
      const double limit = t.firstLimit + static_cast<double>(i) * t.width;
      const std::string figures = fmt::format(" {:11.4f}{:12.4f}{:12.2f}{:12.2f}", count,
                                              100 * count / total, share, 100 - share);
      if (i + 1 == t.classes.size())
        line("    Overflow{}\n\nAverage value of overflow is {:.4f}", figures,
             t.overflowSum / count);
      else
        line("{:12.4f}{} {:11.4f} {:11.4f}", limit, figures, ratio(limit, mean),
             ratio(limit - mean, deviation));
    }
    endSection();
  }

  void tables() {
    for (Entity *entity : sortedEntities(sim, EntityKind::Table))
      if (static_cast<Table *>(entity)->weight)
        table(static_cast<Table &>(*entity));
  }

  void userChains() {
    section<UserChain>("User Chain   Entries    Average      Average     Current     Maximum\n"
                       "                       Time/Xact    Contents    Contents    Contents\n",
                       [&](UserChain &c, const std::string &name) {
                         line("{:>8}{:12} {:11.3f} {:11.3f}{:12}{:12}", name, c.entries,
                              read(Attribute::CT, c), meanContent(sim, c), c.content, c.most);
                       });
  }

  static std::string valueText(const Entity &holder, Value value) {
    return fmt::format("{:12.{}f}", value.raw + 0.0,
                       cellTypeOf(holder.number) == CellType::Real ? 4 : 0);
  }

  void cells(std::string title, std::span<const std::string> items) {
    heading = std::move(title);
    for (; !items.empty(); items = items.subspan(std::min<size_t>(items.size(), 5)))
      line("{}", fmt::join(items.first(std::min<size_t>(items.size(), 5)), ", "));
    endSection();
  }

  void savevalues() {
    std::array<std::vector<std::string>, CellTypeCount> items;
    for (const Entity *entity : sortedEntities(sim, EntityKind::Savevalue))
      if (const Value value = static_cast<const Savevalue *>(entity)->value; value.raw != 0)
        items[entity->number % CellTypeCount].push_back(
            fmt::format("{:>8}:{}", label(sim, *entity), valueText(*entity, value)));
    for (size_t type = 0; type < items.size(); ++type)
      cells(fmt::format("Non-zero {} Savevalues:  (NAME : VALUE)\n\n", TypeTitles[type]),
            items[type]);
  }

  void matrices() {
    for (const Entity *entity : sortedEntities(sim, EntityKind::Matrix)) {
      const auto &matrix = static_cast<const Matrix &>(*entity);
      if (matrix.isArray())
        continue;
      line("{} Matrix Savevalue {}\n", TypeTitles[matrix.number % CellTypeCount],
           label(sim, matrix));
      for (int64_t row = 0; row < matrix.sizes[0]; ++row) {
        std::string values;
        for (const Value value : matrix.elements.subspan(row * matrix.sizes[1], matrix.sizes[1]))
          values += ' ' + valueText(matrix, value);
        line("Row {:>4}{}", row + 1, values);
      }
      endSection();
    }
  }

  void switches() {
    std::vector<std::string> names;
    for (const Entity *entity : sortedEntities(sim, EntityKind::Switch))
      if (static_cast<const Switch *>(entity)->value.raw != 0)
        names.push_back(fmt::format("{:>8}:{:>12}", label(sim, *entity), "SET"));
    cells("Logic Switches That Are Set\n\n", names);
  }

  /// The upper tail of a chi-square test of the draws, if there are five for each cell.
  static std::string uniformity(const HStream &stream) {
    const auto cellCount = static_cast<double>(stream.counts.size());
    const double expected = static_cast<double>(stream.samples()) / cellCount;
    if (expected < 5)
      return "N/A";
    double statistic = 0;
    for (const uint64_t count : stream.counts)
      statistic += std::pow(static_cast<double>(count) - expected, 2) / expected;
    return fmt::format("{:.2f}",
                       cdf(complement(boost::math::chi_squared(cellCount - 1), statistic)));
  }

  void streams() {
    heading = "  Random    Antithetic     Initial     Current      Sample   Chi-Square\n"
              "  Stream      Variates    Position    Position       Count   Uniformity\n";
    if (sim.hStreams)
      for (const auto &[number, stream] : *sim.hStreams)
        if (stream.samples())
          line("{:8}{:>14}{:12}{:12}{:12}{:>10}", number, stream.isAntithetic ? "ON" : "OFF",
               stream.initialPosition, stream.initialPosition + stream.samples(), stream.samples(),
               uniformity(stream));
    endSection();
  }

  Simulation &sim;
  const ModelInfo &model;
  std::string text, heading;
};

} // namespace

std::string formatListing(Simulation &sim) { return Listing(sim).write(); }

std::string formatListingAtFault(Simulation &sim, const Fault &fault) {
  // GPSS/H does not count the entry that failed, and has the transaction in no block.
  if (Transaction *x = findTransaction(sim, static_cast<int64_t>(fault.transaction))) {
    BlockCounts &counts = sim.blockCounts[x->currentBlock];
    counts.entered -= sim.model.info.blocks[std::exchange(x->currentBlock, 0)].location.line ==
                      fault.location.line;
    --counts.current;
  }
  return formatListing(sim) + formatListingEnd(sim);
}

std::string formatListingEnd(const Simulation &sim) {
  int64_t executions = sim.earlierEntries;
  for (uint32_t block = 1; block <= sim.model.info.blockCount(); ++block)
    executions += entryCount(sim, block);
  return fmt::format("Simulation {}.  Absolute Clock: {}\n\nTotal Block Executions: {}\n",
                     sim.running ? "terminated" : "complete", clockText(sim.clock), executions);
}

} // namespace gpssc::rt
