#include "gpssc/runtime/report/Timeline.h"

#include "gpssc/runtime/core/Lookup.h"
#include "gpssc/runtime/report/Chains.h"
#include "gpssc/runtime/report/Plot.h"
#include "gpssc/runtime/report/Report.h"

#include <cmath>

namespace gpssc::rt {

template <class T> void Timeline::discover(const Simulation &sim, Family &family) {
  const Entity *newest = sim.directories[static_cast<size_t>(KindOf<T>)].all;
  std::vector<const T *> fresh;
  for (const Entity *entity = newest; entity != family.newest; entity = entity->nextOfKind)
    fresh.push_back(static_cast<const T *>(entity));
  family.newest = newest;
  std::ranges::sort(fresh, {}, &Entity::number);
  for (const T *entity : fresh) {
    if (family.curves.size() < MostOfKind)
      family.curves.push_back({entity, entity});
    else
      ++family.omitted;
  }
}

void Timeline::mergeSlices() {
  width *= 2;
  for (Family &family : families)
    for (Curve &curve : family.curves)
      for (size_t i = 0; i < Slices; ++i)
        curve.areas[i] = i < Slices / 2 ? curve.areas[2 * i] + curve.areas[2 * i + 1] : 0;
}

void Timeline::catchUp(const Simulation &sim) {
  if (sim.clock < end)
    *this = {};
  discover<Queue>(sim, families[0]);
  discover<UserChain>(sim, families[1]);
  discover<Storage>(sim, families[2]);
  if (sim.clock == end)
    return;
  while (sim.clock / width >= Slices)
    mergeSlices();

  // Only STEP lets more than one slice go by unseen.
  const double from = end / width, to = sim.clock / width;
  for (Family &family : families) {
    for (Curve &curve : family.curves) {
      const double before = sim.resetTime >= end ? 0 : curve.integral;
      curve.integral = curve.content->integral(sim.clock);
      for (auto slice = static_cast<size_t>(from); static_cast<double>(slice) < to; ++slice) {
        const auto start = static_cast<double>(slice);
        const double share = (std::min(start + 1, to) - std::max(start, from)) / (to - from);
        curve.areas[slice] += share * (curve.integral - before);
      }
    }
  }
  end = sim.clock;
}

double Timeline::nextTime() const { return (std::floor(end / width) + 1) * width; }

void Timeline::drawCurve(Html &page, const Simulation &sim, const Curve &curve,
                         size_t series) const {
  std::vector<PlotPoint> outline{{0, 0}};
  Extent contents{0, 0};
  for (size_t slice = 0; static_cast<double>(slice) * width < end; ++slice) {
    const double from = static_cast<double>(slice) * width, to = std::min(from + width, end);
    const double mean = std::max(curve.areas[slice] / (to - from), 0.0);
    contents.include(mean);
    if (slice && std::abs(mean - outline.back().y) < 1e-6)
      outline.back().x = to;
    else
      outline.insert(outline.end(), {{from, mean}, {to, mean}});
  }
  outline.push_back({end, 0});

  const double mean = meanContent(sim, *curve.content);
  std::string subtitle = fmt::format("{}, mean content ", info(curve.entity->kind).noun);
  appendFixed(subtitle, mean, sim.model.info.decimals);
  if (curve.entity->kind == EntityKind::Storage) {
    const int64_t capacity = static_cast<const Storage *>(curve.entity)->capacity;
    if (capacity != Storage().capacity)
      subtitle += " of " + grouped(capacity);
  }
  Plot plot(Axis::numeric("clock", {0, end}, Axis::Tight),
            Axis::numeric("", contents, Axis::ToTicks), 200);
  if (sim.resetTime > 0)
    plot.shade({0, sim.resetTime}, "before the reset");
  plot.area(outline, series);
  plot.line(std::span(outline).subspan(1, outline.size() - 2), series);
  plot.dashes({sim.resetTime, mean}, {end, mean});
  plot.addTo(page, label(sim, *curve.entity), subtitle);
}

void Timeline::draw(Html &page, const Simulation &sim) const {
  if (end == 0)
    return;
  Html figures;
  std::vector<std::string> alwaysEmpty;
  uint64_t omitted = 0;
  for (size_t kind = 0; kind < families.size(); ++kind) {
    std::map<int64_t, const Curve *> byNumber;
    for (const Curve &curve : families[kind].curves)
      byNumber[curve.entity->number] = &curve;
    for (const auto &[number, curve] : byNumber) {
      if (std::ranges::max(curve->areas) > 0)
        drawCurve(figures, sim, *curve, kind);
      else
        alwaysEmpty.push_back(nounAndName(sim, *curve->entity));
    }
    omitted += families[kind].omitted;
  }
  addFigures(page, "Contents over time",
             fmt::format("Each step is the mean over {} units of time. The dashes mark the mean "
                         "that the report gives.",
                         rounded(width)),
             figures);
  if (!alwaysEmpty.empty() && !figures.empty())
    page.add("<p class=soft>Nobody spent any time in {}.</p>\n",
             fmt::to_string(fmt::join(alwaysEmpty, ", ")));
  addOmission(page, omitted, "plots", "");
}

} // namespace gpssc::rt
