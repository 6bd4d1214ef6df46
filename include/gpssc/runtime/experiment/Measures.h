// The figures that a study reads from each replication.
#pragma once

#include "gpssc/runtime/core/Lookup.h"
#include "gpssc/runtime/experiment/Batch.h"
#include "gpssc/runtime/experiment/Study.h"
#include "gpssc/runtime/library/Command.h"

namespace gpssc::rt {

struct Measure {
  MeasureName describe() const;

  /// As typed.
  std::string name;
  Sna sna;
  std::optional<Sna> divisor;
};

/// Throws UsageError, which names the option.
Measure parseMeasure(const Model &model, std::string_view option, const std::string &text);
/// What is measured when the user names nothing: the clock, and the main statistics of each entity
/// that the model mentions.
std::vector<Measure> defaultMeasures(const ModelInfo &model);

/// Reads the measures of one simulation into batches.
class Gauges {
public:
  Gauges(Simulation &sim, std::span<const Measure> measures, bool discovers);

  /// The rows that follow go to this batch, which has just been reset.
  void begin(Batch &next);
  /// Adds a run to the row.
  void read(uint64_t row);

private:
  struct Gauge {
    const Measure *measure;
    /// With these, a statistic of an entity in a fixed slot needs no look-up and no dispatch.
    Entity *entity = nullptr;
    StatisticReader reader = nullptr;
  };

  double valueOf(const Sna &sna, Entity *subject) const;
  double valueOf(const Measure &measure) const;
  Mention mentionOf(const Entity &entity) const;
  uint32_t nameOf(const Mention &subject, Attribute attribute);
  void discover(uint64_t row, uint32_t run);
  template <class Line> void noteGrowth(Attribute content, uint64_t row, uint32_t run);

  Simulation &sim;
  std::vector<Gauge> gauges;
  bool discovers;
  Batch *batch = nullptr;
  /// Where the batch has each name.
  std::map<std::pair<Mention, Attribute>, uint32_t> names;
};

} // namespace gpssc::rt
