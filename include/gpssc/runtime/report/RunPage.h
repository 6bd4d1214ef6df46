// The reports of one run as an HTML page.
#pragma once

#include "gpssc/runtime/report/Report.h"
#include "gpssc/runtime/report/Timeline.h"

namespace gpssc::rt {

/// Writes nothing until it is finished.
class RunPage : public ReportWriter {
public:
  /// `conditions` stand under the title.
  static std::unique_ptr<RunPage> create(const ModelInfo &model, std::string conditions,
                                         std::FILE *output);

  /// Gives a report, counted from 1, its plots over time, in place of any that it has.
  virtual void attach(size_t report, const Timeline &timeline, const Simulation &sim) = 0;
  /// Any report that follows shows the state that the fault left.
  virtual void noteFault(const Fault &fault, std::string message) = 0;
};

} // namespace gpssc::rt
