// The plots of a study. Its design decides which are drawn.
#pragma once

#include "gpssc/runtime/experiment/StudyResult.h"
#include "gpssc/runtime/report/Html.h"

namespace gpssc::rt {

/// One measure of one run, through all the points.
struct Response {
  const MeasureName *measure;
  /// By point. Null where the point has no such row.
  std::vector<const ResultRow *> rows;

  /// Null also where no replication gave a value.
  const Summary *at(uint64_t point) const {
    return rows[point] && rows[point]->summary.count ? &rows[point]->summary : nullptr;
  }
};

void addSummaryPlots(Html &page, const StudyResult &result, std::span<const Response> responses);

} // namespace gpssc::rt
