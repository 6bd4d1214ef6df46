// The distribution of any number of observations, in bounded memory.
#pragma once

#include "gpssc/runtime/experiment/StudyResult.h"

namespace gpssc::rt {

/// Counts each distinct value. When there are too many, all are cut to as few bits less as brings
/// them within the capacity. What is left depends only on the set of values, never on their order.
class Sketch {
public:
  explicit Sketch(size_t capacity) : capacity(capacity) {}

  /// A NaN stands for no observation.
  void add(double value, uint64_t times = 1);
  void merge(const Sketch &other);

  /// Interpolates between order statistics, as R and NumPy do by default. NaN with no values.
  double quantile(double probability);
  /// With bins of a round width.
  Histogram histogram();

private:
  struct Entry {
    double value;
    uint64_t count;
  };

  double cut(double value) const;
  void settle();

  size_t capacity;
  unsigned droppedBits = 0;
  /// The first `sorted` are in order and distinct.
  std::vector<Entry> entries;
  size_t sorted = 0;
};

} // namespace gpssc::rt
