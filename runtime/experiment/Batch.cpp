#include "gpssc/runtime/experiment/Batch.h"

namespace gpssc::rt {

void Batch::reset(const Job &wanted, size_t measures) {
  job = wanted;
  measureCount = measures;
  stride = wanted.count;
  values.clear();
  runs.assign(wanted.count, 0);
  discovered.clear();
  growing.clear();
  names.clear();
  failures.clear();
  files.clear();
  limit.reset();
  droppedFiles = interrupted = false;
}

void Batch::forget(uint64_t row) {
  runs[row] = 0;
  for (size_t i = row; i < values.size(); i += stride)
    values[i] = Summary::Unknown;
  for (std::vector<Finding> *findings : {&discovered, &growing})
    while (!findings->empty() && findings->back().row == row)
      findings->pop_back();
}

} // namespace gpssc::rt
