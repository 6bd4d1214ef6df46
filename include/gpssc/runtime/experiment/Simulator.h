// The source that runs the model.
#pragma once

#include "gpssc/runtime/experiment/Plan.h"

namespace gpssc::rt {

/// The warm-ups that have been chosen, so that one thread's pilot runs serve all.
class Warmups {
public:
  Warmup at(uint64_t point, const std::function<Warmup()> &choose);

private:
  struct Entry {
    std::mutex mutex;
    std::optional<Warmup> warmup;
  };

  std::mutex mutex;
  std::map<uint64_t, Entry> entries;
};

std::unique_ptr<Source> createSimulator(const Model &model, const Plan &plan, Warmups &warmups);

} // namespace gpssc::rt
