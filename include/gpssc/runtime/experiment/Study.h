// What a study is to find out. Nothing here needs the model's code, so that stored results can be
// summarised without it.
#pragma once

#include "gpssc/runtime/common/ModelInfo.h"

#include <cmath>
#include <map>

namespace gpssc::rt {

/// The points at which the model is run, counted from 0.
struct Design {
  static constexpr uint64_t MostPoints = 1'000'000;

  struct Factor {
    /// As typed.
    std::string name;
    /// In a grid, the values in the order given. A factor of a list of points or of a Latin
    /// hypercube has one for each row, so they may repeat.
    std::vector<double> levels;
    /// So many neighbouring points share a level.
    uint64_t stride = 1;

    double levelAt(uint64_t point) const { return levels[point / stride % levels.size()]; }
  };

  /// Such as "Clerks = 3, Gap = 1.5".
  std::string describe(uint64_t point) const;

  std::vector<Factor> factors;
  uint64_t pointCount = 1;
  /// Every combination of levels is a point, and the last factor varies fastest.
  bool isGrid = true;
};

struct MeasureName {
  /// As typed.
  std::string name;
  /// Such as "mean wait".
  std::string meaning;
};

/// An amount in a measure's own units, or a share of its mean.
struct Tolerance {
  double amount = 0;
  bool isRelative = false;

  double around(double mean) const { return isRelative ? amount * std::abs(mean) : amount; }
};

struct Goal {
  size_t measure = 0;
  bool maximises = false;
  /// Points whose means are closer than this are equally good.
  Tolerance indifference{0.01, true};
};

struct Shard {
  uint64_t index = 0, count = 1;
};

struct Study {
  /// The results so far decide how many replications each point gets.
  bool isSequential() const { return precision || goal; }

  std::string title;
  std::vector<SourceText> source;
  /// Absent under the legacy generator.
  std::optional<uint64_t> seed;
  Design design;
  std::vector<MeasureName> measures;
  /// The user named no measure, so entities that only computed numbers reach are measured too.
  bool discovers = false;
  /// Each point has a warm-up time of its own.
  bool choosesWarmup = false;
  /// All that decides what a replication gives, by the name that a message has for it.
  std::map<std::string, std::string> conditions;
  /// What a replay needs besides the point and the replication, ready for a shell.
  std::string replayOptions;

  /// At each point; in a sequential study, at most.
  uint64_t replications = 1;
  std::optional<Shard> shard;
  /// Of the intervals and of the selection, in per cent.
  double confidence = 95;
  /// The quantiles that are wanted, in per cent.
  std::vector<double> percentiles;
  bool wantsHistograms = false;
  /// The point that the others are compared with.
  std::optional<uint64_t> baseline;
  /// The half-width that every interval is to come down to.
  std::optional<Tolerance> precision;
  std::optional<Goal> goal;
};

} // namespace gpssc::rt
