// The contents of queues, storages and user chains over time.
#pragma once

#include "gpssc/runtime/core/Simulation.h"

namespace gpssc::rt {

class Html;

/// Time from 0 is cut into equal slices, and each gets the exact mean content, from the integrals
/// that the entities keep anyway. When the slices run out, neighbours merge, so the memory is
/// fixed.
class Timeline {
public:
  /// Must be called at `nextTime`, before a RESET and before drawing.
  void catchUp(const Simulation &sim);
  double nextTime() const;

  void draw(Html &page, const Simulation &sim) const;

private:
  static constexpr size_t Slices = 400, MostOfKind = 24;

  struct Curve {
    const Entity *entity;
    const Occupancy *content;
    /// As it was at `end`.
    double integral = 0;
    std::array<double, Slices> areas{};
  };
  struct Family {
    /// The newest entity of the kind that has been seen.
    const Entity *newest = nullptr;
    std::vector<Curve> curves;
    uint64_t omitted = 0;
  };

  template <class T> void discover(const Simulation &sim, Family &family);
  void mergeSlices();
  void drawCurve(Html &page, const Simulation &sim, const Curve &curve, size_t series) const;

  /// Queues, user chains and storages.
  std::array<Family, 3> families;
  /// A power of two, so that the slices' ends are exact.
  double width = 0x1p-16;
  double end = 0;
};

} // namespace gpssc::rt
