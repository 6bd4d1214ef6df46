// The sums of many replications of one point.
#pragma once

#include "gpssc/runtime/experiment/Batch.h"
#include "gpssc/runtime/experiment/Sketch.h"

namespace gpssc::rt {

/// The attribute in a name that the runtime has made, such as QT2 or Q$LINE.
Attribute attributeIn(std::string_view name);

class Tally {
public:
  explicit Tally(const Study &study) : study(&study) {}

  /// `baseline`, if given, has the same replications of the point that this one is compared with.
  void add(const Batch &batch, const Batch *baseline);
  void merge(const Tally &other);
  void clear();

  uint64_t size() const { return replications; }
  /// Of a measure in the first run.
  Summary summaryOf(size_t measure) const;
  /// `indexOf` numbers the measures that were discovered.
  PointResult summarise(const std::function<uint32_t(const std::string &)> &indexOf);
  /// Of every measure in every run.
  std::vector<Summary> summaries() const;

  Warmup warmup;

private:
  struct Cell {
    void merge(const Cell &other);

    Accumulator values, differences;
    std::optional<Sketch> sketch;
  };
  /// The replications in which a queue was growing, and those of them in which it was long too.
  struct Growth {
    bool isTelling(uint64_t outOf) const;

    uint64_t count = 0, whenLong = 0;
  };
  struct RunTally {
    uint64_t replications = 0;
    std::vector<Cell> planned;
    std::map<std::string, Cell> discovered;
    std::map<std::string, Growth> growing;
  };

  Cell emptyCell() const;
  RunTally &runTally(size_t run);
  void addFindings(const Batch &batch);
  ResultRow rowOf(Cell &cell, size_t run, uint32_t measure) const;

  const Study *study;
  uint64_t replications = 0, failed = 0;
  /// Those at the end may have no replications.
  std::vector<RunTally> runs;
};

} // namespace gpssc::rt
