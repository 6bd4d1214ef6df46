#include "gpssc/runtime/experiment/SummaryPlots.h"

#include "gpssc/runtime/report/Plot.h"
#include "gpssc/runtime/report/Wording.h"

#include <ranges>

namespace gpssc::rt {
namespace {

// These bound the size of a page, whatever the size of the study.
constexpr size_t MostPlots = 120, MostMarks = 400'000;
constexpr size_t MostSteps = 250, MostCellsAcross = 100, MostDots = 2500, MostWhiskers = 60;

/// A factor that takes more than one value.
struct Dimension {
  const Design::Factor *factor;
  /// Ascending and distinct.
  std::vector<double> levels;

  /// Neighbouring levels share a group if there are more than `most`.
  size_t groupCount(size_t most) const { return std::min(levels.size(), most); }
  size_t groupOf(uint64_t point, size_t most) const {
    const size_t rank = std::ranges::lower_bound(levels, factor->levelAt(point)) - levels.begin();
    return rank * groupCount(most) / levels.size();
  }

  Axis axis() const {
    constexpr size_t MostOwnTicks = 8;
    const bool isWhole = std::ranges::all_of(levels, [](double x) { return x == std::floor(x); });
    Axis result =
        Axis::numeric(factor->name, {levels.front(), levels.back()}, Axis::Padded, isWhole);
    const auto areClose = [&](double a, double b) {
      return result.extent.shareOf(b) - result.extent.shareOf(a) < 0.1;
    };
    if (levels.size() <= MostOwnTicks &&
        std::ranges::adjacent_find(levels, areClose) == levels.end()) {
      result.ticks.clear();
      for (const double level : levels)
        result.ticks.push_back({level, fmt::format("{:.7g}", level)});
    }
    return result;
  }

  /// Gives each group the same room, however its levels are spaced.
  Axis cellAxis() const {
    constexpr size_t MostLabels = 10;
    const size_t count = groupCount(MostCellsAcross);
    Axis result{factor->name, {-0.5, static_cast<double>(count) - 0.5}};
    for (size_t group = 0; group < count; group += (count + MostLabels - 1) / MostLabels)
      result.ticks.push_back(
          {static_cast<double>(group),
           fmt::format("{:.5g}", levels[(group * levels.size() + count - 1) / count])});
    return result;
  }
};

/// The points that are drawn as one.
struct Pool {
  uint64_t count = 0, lastPoint = 0;
  double level = 0, mean = 0;
  Extent means;

  void add(uint64_t point, double pointLevel, double pointMean) {
    const auto n = static_cast<double>(++count);
    lastPoint = point;
    level += (pointLevel - level) / n;
    mean += (pointMean - mean) / n;
    means.include(pointMean);
  }
};

/// Bins of whole numbers are drawn around them: the bin of 8 alone runs from 7.5 to 8.5.
Extent extentOfBin(const ResultRow &row, size_t bin) {
  const auto &[first, width, counts] = row.histogram;
  const bool isWhole = width >= 1 && row.summary.least == std::floor(row.summary.least) &&
                       row.summary.most == std::floor(row.summary.most);
  const double low = first + static_cast<double>(bin) * width - (isWhole ? 0.5 : 0);
  return {low, low + width};
}

class Plotter {
public:
  explicit Plotter(const StudyResult &result) : result(result), design(result.study.design) {
    for (const Design::Factor &factor : design.factors) {
      std::vector<double> levels = factor.levels;
      std::ranges::sort(levels);
      levels.erase(std::ranges::unique(levels).begin(), levels.end());
      if (levels.size() > 1)
        dimensions.push_back({&factor, std::move(levels)});
    }
    std::ranges::sort(dimensions, {}, [](const Dimension &d) {
      return std::pair(-std::ssize(d.levels), d.factor);
    });
  }

  void addAll(Html &page, std::span<const Response> responses) const {
    const size_t plotsOfEach = std::max<size_t>(dimensions.size(), 1);
    const size_t marksOfEach = plotsOfEach * std::min<uint64_t>(design.pointCount, 4 * MostDots);
    const size_t shown =
        std::min(responses.size(),
                 std::max<size_t>(std::min(MostPlots / plotsOfEach, MostMarks / marksOfEach), 1));
    Html effects, maps, histograms;
    for (const Response &response : responses.first(shown)) {
      addEffects(effects, response);
      if (dimensions.size() >= 2)
        addHeatMap(maps, response);
      addHistograms(histograms, response);
    }
    addFigures(page, "Means against factors", explainEffects(), effects);
    addFigures(page, "Heat maps",
               design.isGrid && dimensions.size() > 2
                   ? "Colour gives the mean, averaged over the other factors."
                   : "Colour gives the mean.",
               maps);
    addFigures(page, "Distributions",
               "The values of the single replications. The dashes mark the mean.", histograms);
    if (!effects.empty() || !histograms.empty())
      addOmission(page, responses.size() - shown, "measures", "Choose among them with --measure.");
  }

private:
  bool hasCurveForEachLevel() const {
    return design.isGrid && dimensions.size() == 2 &&
           dimensions[1].levels.size() <= Plot::SeriesCount;
  }
  bool isScattered() const { return !design.isGrid && dimensions.size() > 1; }
  uint64_t dotStride() const { return (design.pointCount + MostDots - 1) / MostDots; }

  std::string explainEffects() const {
    const std::string intervals = fmt::format("{}% confidence intervals", result.study.confidence);
    std::string text;
    const bool hasIntervals = result.study.replications > 1;
    if (isScattered() && hasIntervals && design.pointCount <= MostWhiskers)
      text = fmt::format("Each dot is a point, and the bars are {}.", intervals);
    else if (isScattered())
      text = dotStride() == 1
                 ? "Each dot is a point."
                 : fmt::format("Each dot is a point; one in {} is drawn.", dotStride());
    else if (dimensions.size() > 1 && !hasCurveForEachLevel())
      text = "The line is the average over the other factors, and the band spans the least and "
             "greatest of those means.";
    else if (!hasIntervals)
      text = "One replication gives no confidence interval.";
    else
      text = fmt::format("The bars or bands are {}{}.", intervals,
                         !dimensions.empty() && dimensions[0].levels.size() > MostSteps
                             ? ", widened to span the neighbouring points that are drawn as one"
                             : "");
    return result.selection ? text + " The ring marks the point that was selected." : text;
  }

  std::string tipFor(const Response &response, uint64_t point) const {
    const Summary &summary = *response.at(point);
    return fmt::format("{}: {}{}", design.describe(point), rounded(summary.mean),
                       std::isnan(summary.low) ? "" : " ± " + rounded(summary.high - summary.mean));
  }

  void ringBest(Plot &plot, const Response &response, const Dimension &across) const {
    if (result.selection)
      if (const Summary *best = response.at(result.selection->best))
        plot.ring({across.factor->levelAt(result.selection->best), best->mean});
  }

  void addEffects(Html &page, const Response &response) const {
    if (hasCurveForEachLevel())
      return addCurves(page, response, dimensions[0], &dimensions[1]);
    for (const Dimension &dimension : dimensions) {
      if (isScattered())
        addScatter(page, response, dimension);
      else
        addCurves(page, response, dimension, nullptr);
    }
  }

  /// One curve for each level of `apart`, or one for all the points.
  void addCurves(Html &page, const Response &response, const Dimension &across,
                 const Dimension *apart) const {
    const bool showsIntervals = apart || dimensions.size() == 1;
    std::vector curves(apart ? apart->levels.size() : 1,
                       std::vector<Pool>(across.groupCount(MostSteps)));
    Extent values;
    for (uint64_t point = 0; point < design.pointCount; ++point) {
      const Summary *summary = response.at(point);
      if (!summary)
        continue;
      Pool &pool = curves[apart ? apart->groupOf(point, Plot::SeriesCount) : 0]
                         [across.groupOf(point, MostSteps)];
      pool.add(point, across.factor->levelAt(point), summary->mean);
      if (showsIntervals) {
        pool.means.include(summary->low);
        pool.means.include(summary->high);
      }
      values.include(pool.means.low);
      values.include(pool.means.high);
    }
    Plot plot(across.axis(), Axis::numeric("", values, Axis::ToTicks));
    for (size_t series = 0; series < curves.size(); ++series) {
      std::erase_if(curves[series], [](const Pool &pool) { return pool.count == 0; });
      drawCurve(plot, response, curves[series], series,
                showsIntervals && across.levels.size() <= MostWhiskers / 2);
      if (apart)
        plot.legend(series, fmt::format("{} = {}", apart->factor->name, apart->levels[series]));
    }
    ringBest(plot, response, across);
    plot.addTo(page, response.measure->name, response.measure->meaning);
  }

  void drawCurve(Plot &plot, const Response &response, std::span<const Pool> pools, size_t series,
                 bool hasWhiskers) const {
    std::vector<PlotPoint> means, band;
    for (const Pool &pool : pools) {
      means.push_back({pool.level, pool.mean});
      band.push_back({pool.level, pool.means.high});
    }
    for (const Pool &pool : std::views::reverse(pools))
      band.push_back({pool.level, pool.means.low});
    if (!hasWhiskers)
      plot.area(band, series);
    plot.line(means, series);
    if (pools.size() > MostWhiskers / 2)
      return;
    for (const Pool &pool : pools) {
      if (hasWhiskers && pool.means.low < pool.means.high)
        plot.whisker(pool.level, pool.means, series);
      plot.dot({pool.level, pool.mean}, series,
               pool.count == 1 ? tipFor(response, pool.lastPoint) : rounded(pool.mean));
    }
  }

  void addScatter(Html &page, const Response &response, const Dimension &across) const {
    const bool hasWhiskers = design.pointCount <= MostWhiskers;
    Extent values;
    for (uint64_t point = 0; point < design.pointCount; ++point)
      if (const Summary *summary = response.at(point))
        for (const double value : {summary->mean, summary->low, summary->high})
          values.include(hasWhiskers ? value : summary->mean);
    Plot plot(across.axis(), Axis::numeric("", values, Axis::ToTicks));
    std::vector<PlotPoint> dots;
    for (uint64_t point = 0; point < design.pointCount; point += dotStride()) {
      const Summary *summary = response.at(point);
      if (!summary)
        continue;
      const PlotPoint at{across.factor->levelAt(point), summary->mean};
      if (hasWhiskers && summary->low < summary->high)
        plot.whisker(at.x, {summary->low, summary->high}, 0);
      if (hasWhiskers)
        plot.dot(at, 0, tipFor(response, point));
      else
        dots.push_back(at);
    }
    plot.cloud(dots, 0);
    ringBest(plot, response, across);
    plot.addTo(page, response.measure->name, response.measure->meaning);
  }

  /// Of the two factors with the most levels.
  void addHeatMap(Html &page, const Response &response) const {
    constexpr double Height = 300;
    const Dimension &across = dimensions[0], &up = dimensions[1];
    const auto placeOf = [&](uint64_t point) -> PlotPoint {
      if (!design.isGrid)
        return {across.factor->levelAt(point), up.factor->levelAt(point)};
      return {static_cast<double>(across.groupOf(point, MostCellsAcross)),
              static_cast<double>(up.groupOf(point, MostCellsAcross))};
    };
    std::map<std::pair<double, double>, Pool> pools;
    for (uint64_t point = 0; point < design.pointCount; point += design.isGrid ? 1 : dotStride())
      if (const Summary *summary = response.at(point)) {
        const PlotPoint at = placeOf(point);
        pools[{at.x, at.y}].add(point, 0, summary->mean);
      }
    std::vector<Plot::Sample> samples;
    samples.reserve(pools.size());
    for (const auto &[at, pool] : pools)
      samples.push_back({{at.first, at.second}, pool.mean});

    Plot plot = design.isGrid ? Plot(across.cellAxis(), up.cellAxis(), Height)
                              : Plot(across.axis(), up.axis(), Height);
    if (design.isGrid)
      plot.heatCells(samples);
    else
      plot.heatDots(samples);
    if (result.selection && design.isGrid)
      plot.frameCell(placeOf(result.selection->best));
    else if (result.selection)
      plot.ring(placeOf(result.selection->best));
    plot.addTo(page, response.measure->name, response.measure->meaning);
  }

  template <class Spell> std::string listFactors(Spell spell) const {
    std::vector<std::string> words;
    words.reserve(design.factors.size());
    for (const Design::Factor &factor : design.factors)
      words.push_back(spell(factor));
    return fmt::to_string(fmt::join(words, ", "));
  }

  /// The histograms of several points stand in rows over one axis, each scaled to its own peak.
  void addHistograms(Html &page, const Response &response) const {
    constexpr double RowHeight = 34, Fill = 0.85;
    constexpr size_t LongestLabel = 36;
    std::vector<uint64_t> points;
    Extent values;
    for (uint64_t point = 0; point < design.pointCount; ++point) {
      if (!response.at(point) || response.at(point)->count < 2 ||
          response.rows[point]->histogram.counts.empty())
        continue;
      const ResultRow &row = *response.rows[point];
      values.include(extentOfBin(row, 0).low);
      values.include(extentOfBin(row, row.histogram.counts.size() - 1).high);
      points.push_back(point);
    }
    if (points.empty())
      return;

    const auto peakOf = [&](uint64_t point) {
      return static_cast<double>(std::ranges::max(response.rows[point]->histogram.counts));
    };
    const bool isAlone = design.pointCount == 1;
    const auto rowCount = static_cast<double>(points.size());
    const auto baseOf = [&](size_t row) { return rowCount - 1 - static_cast<double>(row); };
    Axis up = isAlone ? Axis::numeric("replications", {0, peakOf(0)}, Axis::ToTicks, 1)
                      : Axis{listFactors([](const Design::Factor &factor) { return factor.name; }),
                             {0, rowCount}};
    for (size_t row = 0; row < points.size() && !isAlone; ++row)
      up.ticks.push_back({baseOf(row), shortened(listFactors([&](const Design::Factor &factor) {
                                                   return fmt::format("{:.5g}",
                                                                      factor.levelAt(points[row]));
                                                 }),
                                                 LongestLabel)});
    const double rise = isAlone ? up.extent.high : Fill;
    Plot plot(Axis::numeric("", values, Axis::Padded), std::move(up),
              std::max(200.0, 34 + RowHeight * rowCount * (points.size() > 12 ? 0.7 : 1)));

    for (size_t row = 0; row < points.size(); ++row) {
      const Histogram &histogram = response.rows[points[row]]->histogram;
      const double base = baseOf(row), unit = isAlone ? 1 : Fill / peakOf(points[row]);
      const bool isBest = result.selection && result.selection->best == points[row];
      for (size_t bin = 0; bin < histogram.counts.size(); ++bin) {
        const Extent range = extentOfBin(*response.rows[points[row]], bin);
        if (const uint64_t count = histogram.counts[bin])
          plot.bar(range, {base, base + unit * static_cast<double>(count)}, isBest ? 2 : 0,
                   isAlone ? fmt::format("{:.10g} to {:.10g}: {}", range.low, range.high, count)
                           : "");
      }
      const double mean = response.at(points[row])->mean;
      plot.dashes({mean, base}, {mean, base + rise});
    }
    plot.addTo(page, response.measure->name, response.measure->meaning);
  }

  const StudyResult &result;
  const Design &design;
  /// Those with the most levels first.
  std::vector<Dimension> dimensions;
};

} // namespace

void addSummaryPlots(Html &page, const StudyResult &result, std::span<const Response> responses) {
  Plotter(result).addAll(page, responses);
}

} // namespace gpssc::rt
