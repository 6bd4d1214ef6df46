// Drawing from whichever generator the run uses.
#pragma once

#include "gpssc/runtime/core/Operations.h"

namespace gpssc::rt {

/// World's blocks and time ties all draw on this stream.
constexpr int64_t BlockStream = 1;

/// Starts every site's sequence again, for the replication that the simulation has been given.
void restartDraws(Simulation &sim, bool fillsAhead);

/// One site drawing on one stream. A site always draws the same kind of variate, because the modern
/// generator makes them ahead.
class Draws {
public:
  /// `hasOneStream` promises that the site never draws on another.
  Draws(Simulation &sim, At at, DrawSite site, int64_t stream, bool hasOneStream = false)
      : sim(sim), at(at), site(site), stream(stream), hasOneStream(hasOneStream) {}
  /// For a block's own draws.
  Draws(Simulation &sim, At at, DrawSite site) : Draws(sim, at, site, BlockStream, true) {}

  /// From 0 up to, but not including, 1.
  double fraction() {
    if (hasBatch()) [[likely]]
      return take();
    return slowly(sim, at, site, stream, Variate::Fraction);
  }
  /// With mean 1.
  double exponential() {
    if (hasBatch()) [[likely]]
      return take();
    return slowly(sim, at, site, stream, Variate::Exponential);
  }
  /// A whole number from 0 to n - 1.
  int64_t below(int64_t n) {
    if (hasBatch()) [[likely]]
      return scale(take(), n);
    return slowlyBelow(sim, at, site, stream, n);
  }

  /// The original generators take the probability in whole thousandths.
  bool happens(double probability) {
    if (hasBatch()) [[likely]]
      return take() < probability;
    return slowlyHappens(sim, at, site, stream, probability);
  }

  /// Never 0, so that it has a logarithm.
  double positiveFraction();
  /// The polar method makes deviates in pairs. This is where the second one waits.
  std::optional<double> takeSpareNormal();
  void keepSpareNormal(double deviate);

private:
  Substream &substream() const { return sim.substreams[static_cast<size_t>(site)]; }
  bool hasBatch() const {
    return substream().at.left && (hasOneStream || substream().at.stream == stream);
  }
  double take() { return substream().take(); }
  static int64_t scale(double fraction, int64_t n) {
    return static_cast<int64_t>(fraction * static_cast<double>(n));
  }

  // These take the members one by one, so that the fast paths need no object in memory.
  OUT_OF_LINE static double slowly(Simulation &sim, At at, DrawSite site, int64_t stream,
                                   Variate variate);
  OUT_OF_LINE static int64_t slowlyBelow(Simulation &sim, At at, DrawSite site, int64_t stream,
                                         int64_t n);
  OUT_OF_LINE static bool slowlyHappens(Simulation &sim, At at, DrawSite site, int64_t stream,
                                        double probability);

  Simulation &sim;
  At at;
  DrawSite site;
  int64_t stream;
  bool hasOneStream;
};

} // namespace gpssc::rt
