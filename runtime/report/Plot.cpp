#include "gpssc/runtime/report/Plot.h"

#include "gpssc/runtime/report/Wording.h"

#include <cmath>

namespace gpssc::rt {
namespace {

constexpr double Width = 520, CharacterWidth = 6.6, ScaleWidth = 78;
constexpr size_t Shades = 48;

/// 1, 2 or 5 times a power of ten.
double roundStep(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5})
    if (factor * power >= least)
      return factor * power;
  return 10 * power;
}

std::string tickLabel(double value, double step) {
  if (value != 0 && step >= 1e5 && step < 1e9)
    return fmt::format("{:.12g}M", value / 1e6);
  if (value != 0 && step >= 1e4 && step < 1e9)
    return fmt::format("{:.12g}k", value / 1e3);
  return fmt::format("{:.12g}", value + 0.0);
}

std::string cellLabel(double value) {
  const double size = std::abs(value);
  return size >= 100 && size < 1e6 ? fmt::format("{:.0f}", value)
                                   : fmt::format("{:.3g}", value + 0.0);
}

size_t shadeOf(const Extent &values, double value) {
  return std::min(static_cast<size_t>(values.shareOf(value) * Shades), Shades - 1);
}

/// From pale yellow through green to dark blue. It darkens all the way, so it survives grey print.
std::string colourOf(size_t shade) {
  static constexpr double Stops[][3] = {
      {253, 247, 205}, {170, 220, 178}, {72, 176, 190}, {38, 108, 174}, {22, 40, 104}};
  const double position = (static_cast<double>(shade) + 0.5) / Shades * (std::size(Stops) - 1);
  const auto stop = static_cast<size_t>(position);
  std::string colour = "#";
  for (size_t channel = 0; channel < 3; ++channel)
    colour +=
        fmt::format("{:02x}", std::lround(std::lerp(Stops[stop][channel], Stops[stop + 1][channel],
                                                    position - static_cast<double>(stop))));
  return colour;
}

} // namespace

Axis Axis::numeric(std::string title, Extent values, Fit fit, double leastStep) {
  constexpr double Largest = 1e307, Smallest = 1e-290, Resolution = 1e-9;
  if (values.empty())
    values = {0, 1};
  values = {std::clamp(values.low, -Largest, Largest), std::clamp(values.high, -Largest, Largest)};
  const double size = std::max(std::abs(values.low), std::abs(values.high));
  if (size < Smallest)
    values = {0, 1};
  else if (values.high - values.low < size * Resolution)
    values = {values.low - std::max(size / 20, leastStep),
              values.high + std::max(size / 20, leastStep)};

  const double span = values.high - values.low;
  const double step = roundStep(std::max(span / 6, leastStep));
  if (fit == Padded)
    values = {values.low - span / 20, values.high + span / 20};
  else if (fit == ToTicks)
    values = {std::floor(values.low / step + Resolution) * step,
              std::ceil(values.high / step - Resolution) * step};
  Axis axis{std::move(title), values};
  const auto last = std::llround(std::floor(values.high / step + Resolution));
  for (auto i = std::llround(std::ceil(values.low / step - Resolution)); i <= last; ++i) {
    const double value = static_cast<double>(i) * step;
    axis.ticks.push_back({value, tickLabel(value, step)});
  }
  return axis;
}

Plot::Plot(Axis horizontal, Axis vertical, double totalHeight)
    : x(std::move(horizontal)), y(std::move(vertical)), height(totalHeight), right(Width - 18),
      top(12), bottom(height - (x.title.empty() ? 22 : 38)) {
  size_t longest = 3;
  for (const Axis::Tick &tick : y.ticks)
    longest = std::max(longest, tick.label.size());
  left = (y.title.empty() ? 10 : 26) + CharacterWidth * static_cast<double>(longest);
}

Html Plot::path(std::span<const PlotPoint> points) const {
  Html data;
  for (const PlotPoint &point : points)
    data.add("{}{:.1f} {:.1f}", data.empty() ? "M" : " ", toX(point.x), toY(point.y));
  return data;
}

void Plot::line(std::span<const PlotPoint> points, size_t series) {
  shapes.add("<path class='line s{}' d='{}'/>", series, path(points));
}

void Plot::area(std::span<const PlotPoint> outline, size_t series) {
  shapes.add("<path class='area s{}' d='{}'/>", series, path(outline));
}

void Plot::bar(Extent across, Extent up, size_t series, std::string_view tip) {
  const double width = toX(across.high) - toX(across.low), gap = width > 5 ? 1 : 0;
  // A rare value must not vanish.
  const double rise = std::max(toY(up.low) - toY(up.high), 0.6);
  shapes.add("<rect class='solid s{}' x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.1f}'>",
             series, toX(across.low) + gap / 2, toY(up.low) - rise, std::max(width - gap, 1.0),
             rise);
  if (!tip.empty())
    shapes.add("<title>{}</title>", tip);
  shapes.add("</rect>");
}

void Plot::whisker(double at, Extent up, size_t series) {
  shapes.add("<path class='whisker s{}' d='M{:.1f} {:.1f}h7m-3.5 0V{:.1f}m-3.5 0h7'/>", series,
             toX(at) - 3.5, toY(up.low), toY(up.high));
}

void Plot::dot(PlotPoint point, size_t series, std::string_view tip) {
  shapes.add("<circle class='solid s{}' cx='{:.1f}' cy='{:.1f}' r='3'><title>{}</title></circle>",
             series, toX(point.x), toY(point.y), tip);
}

void Plot::cloud(std::span<const PlotPoint> points, size_t series) {
  shapes.add("<path class='cloud s{}' opacity='.65' d='", series);
  for (const PlotPoint &point : points)
    shapes.add("M{:.0f} {:.0f}h0", toX(point.x), toY(point.y));
  shapes.add("'/>");
}

void Plot::ring(PlotPoint point) {
  shapes.add("<circle class='ring' cx='{:.1f}' cy='{:.1f}' r='8'/>", toX(point.x), toY(point.y));
}

void Plot::dashes(PlotPoint from, PlotPoint to) {
  shapes.add("<path class='mark' d='{}'/>", path(std::array{from, to}));
}

void Plot::shade(Extent across, std::string_view label) {
  const double start = toX(across.low), width = toX(across.high) - start;
  shapes.add("<rect class='shade' x='{:.1f}' y='{}' width='{:.1f}' height='{}'/>", start, top,
             width, bottom - top);
  if (width > CharacterWidth * static_cast<double>(label.size()))
    shapes.add("<text x='{:.1f}' y='{}'>{}</text>", start + width / 2, top + 13, label);
}

void Plot::legend(size_t series, std::string_view name) {
  key.add("<span><i class=s{}></i>{}</span> ", series, name);
}

Extent Plot::addColourScale(std::span<const Sample> samples) {
  Extent values;
  for (const Sample &sample : samples)
    values.include(sample.value);
  right = Width - ScaleWidth;
  const Axis scale = Axis::numeric("", values, Axis::Tight);
  const double step = (bottom - top) / Shades;
  shapes.add("<g shape-rendering='crispEdges'>");
  for (size_t shade = 0; shade < Shades; ++shade)
    shapes.add("<rect x='{}' y='{:.2f}' width='10' height='{:.2f}' fill='{}'/>", right + 12,
               bottom - step * static_cast<double>(shade + 1), step, colourOf(shade));
  shapes.add("</g>");
  for (const Axis::Tick &tick : scale.ticks)
    shapes.add("<text class='start' x='{}' y='{:.1f}'>{}</text>", right + 27,
               bottom - scale.extent.shareOf(tick.value) * (bottom - top) + 4, tick.label);
  return scale.extent;
}

void Plot::heatCells(std::span<const Sample> samples) {
  const Extent values = addColourScale(samples);
  const double width = toX(1) - toX(0), rise = toY(0) - toY(1);
  std::array<Html, Shades> cells;
  Html labels;
  for (const auto &[at, value] : samples) {
    const size_t shade = shadeOf(values, value);
    cells[shade].add("M{} {}h1", at.x, at.y);
    if (width >= 44 && rise >= 15)
      labels.add("<text class='{}' x='{:.1f}' y='{:.1f}'>{}</text>",
                 shade > Shades * 3 / 5 ? "light" : "dark", toX(at.x), toY(at.y) + 4,
                 cellLabel(value));
  }
  // In these units a cell is a stroke of length 1, which takes few bytes.
  shapes.add("<g shape-rendering='crispEdges' transform='matrix({:.5f} 0 0 {:.5f} {:.2f} {:.2f})'>",
             width, -rise, toX(-0.5), toY(0));
  for (size_t shade = 0; shade < Shades; ++shade)
    if (!cells[shade].empty())
      shapes.add("<path stroke='{}' d='{}'/>", colourOf(shade), cells[shade]);
  shapes.add("</g>{}", labels);
}

void Plot::frameCell(PlotPoint centre) {
  const double width = toX(1) - toX(0), rise = toY(0) - toY(1);
  if (std::min(width, rise) < 12)
    return ring(centre);
  shapes.add("<rect class='ring' x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.1f}' rx='4'/>",
             toX(centre.x - 0.5), toY(centre.y + 0.5), width, rise);
}

void Plot::heatDots(std::span<const Sample> samples) {
  const Extent values = addColourScale(samples);
  std::array<Html, Shades> dots;
  Html rims;
  for (const auto &[at, value] : samples) {
    dots[shadeOf(values, value)].add("M{:.0f} {:.0f}h0", toX(at.x), toY(at.y));
    if (samples.size() <= 300)
      rims.add("M{:.0f} {:.0f}h0", toX(at.x), toY(at.y));
  }
  const double size = std::clamp(300 / std::sqrt(static_cast<double>(samples.size())), 5.0, 11.0);
  shapes.add("<g stroke-linecap='round' stroke-width='{:.1f}'>", size);
  shapes.add("<path stroke='#7b8594' stroke-width='{:.1f}' d='{}'/>", size + 1.5, rims);
  for (size_t shade = 0; shade < Shades; ++shade)
    if (!dots[shade].empty())
      shapes.add("<path stroke='{}' d='{}'/>", colourOf(shade), dots[shade]);
  shapes.add("</g>");
}

void Plot::addTo(Html &page, std::string_view title, std::string_view subtitle) const {
  constexpr size_t LongestTitle = 30;
  page.add("<figure><figcaption><b>{}</b> <span>{}</span></figcaption>\n", title, subtitle);
  page.add("<svg viewBox='0 0 {} {:.0f}' role='img' aria-label='{}: {}'>", Width, height, title,
           subtitle);
  for (const Axis::Tick &tick : y.ticks)
    page.add("<path class='grid' d='M{0:.1f} {1:.1f}H{2}'/>"
             "<text class='end' x='{3:.1f}' y='{4:.1f}'>{5}</text>",
             left, toY(tick.value), right, left - 6, toY(tick.value) + 4, tick.label);
  for (const Axis::Tick &tick : x.ticks)
    page.add("<path class='axis' d='M{0:.1f} {1}v4'/><text x='{0:.1f}' y='{2}'>{3}</text>",
             toX(tick.value), bottom, bottom + 16, tick.label);
  page.add("<text class='dark' x='{:.1f}' y='{}'>{}</text>", (left + right) / 2, bottom + 32,
           shortened(x.title, 2 * LongestTitle));
  page.add("<text class='dark' transform='translate(11 {:.1f})rotate(-90)'>{}</text>\n",
           (top + bottom) / 2, shortened(y.title, LongestTitle));
  page.add("{}<path class='axis' d='M{:.1f} {}H{}'/></svg>", shapes, left, bottom, right);
  if (!key.empty())
    page.add("<div class=legend>{}</div>", key);
  page.add("</figure>\n");
}

} // namespace gpssc::rt
