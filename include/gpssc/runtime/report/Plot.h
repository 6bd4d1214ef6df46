// Plots, drawn as SVG inside a page.
#pragma once

#include "gpssc/runtime/report/Html.h"

#include <limits>

namespace gpssc::rt {

/// The least and greatest of some numbers. It takes no notice of NaN.
struct Extent {
  double low = std::numeric_limits<double>::infinity(), high = -low;

  void include(double value) {
    low = value < low ? value : low;
    high = value > high ? value : high;
  }
  bool empty() const { return low > high; }
  /// From 0 at the low end to 1 at the high end.
  double shareOf(double value) const {
    return high > low ? (value / 2 - low / 2) / (high / 2 - low / 2) : 0.5;
  }
};

struct Axis {
  struct Tick {
    double value;
    std::string label;
  };
  enum Fit : uint8_t { Tight, Padded, ToTicks };

  /// With ticks at round numbers, which are no closer than `leastStep`.
  static Axis numeric(std::string title, Extent values, Fit fit, double leastStep = 0);

  std::string title;
  Extent extent;
  std::vector<Tick> ticks;
};

struct PlotPoint {
  double x, y;
};

/// Shapes are given in the units of the axes, and later ones cover earlier ones. A `series` picks
/// one of the colours, and a `tip` shows under the pointer.
class Plot {
public:
  static constexpr size_t SeriesCount = 8;
  static constexpr double UsualHeight = 250;

  Plot(Axis horizontal, Axis vertical, double totalHeight = UsualHeight);

  void line(std::span<const PlotPoint> points, size_t series);
  /// A pale polygon.
  void area(std::span<const PlotPoint> outline, size_t series);
  void bar(Extent across, Extent up, size_t series, std::string_view tip);
  void whisker(double at, Extent up, size_t series);
  void dot(PlotPoint point, size_t series, std::string_view tip);
  /// Many dots, in few bytes.
  void cloud(std::span<const PlotPoint> points, size_t series);
  /// Singles out a point.
  void ring(PlotPoint point);
  void dashes(PlotPoint from, PlotPoint to);
  void shade(Extent across, std::string_view label);
  void legend(size_t series, std::string_view name);

  struct Sample {
    PlotPoint at;
    double value;
  };
  /// Colours squares of side 1, or dots, by their values, and adds the scale of the colours.
  void heatCells(std::span<const Sample> samples);
  void heatDots(std::span<const Sample> samples);
  /// Singles out one of those squares.
  void frameCell(PlotPoint centre);

  void addTo(Html &page, std::string_view title, std::string_view subtitle) const;

private:
  double toX(double value) const { return left + x.extent.shareOf(value) * (right - left); }
  double toY(double value) const { return bottom - y.extent.shareOf(value) * (bottom - top); }
  Html path(std::span<const PlotPoint> points) const;
  Extent addColourScale(std::span<const Sample> samples);

  Axis x, y;
  double height, left, right, top, bottom;
  Html shapes, key;
};

} // namespace gpssc::rt
