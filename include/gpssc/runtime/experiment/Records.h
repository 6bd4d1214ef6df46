// The lines of replications.csv: one for each replication and run. docs/studies.md has the columns.
#pragma once

#include "gpssc/runtime/experiment/Batch.h"
#include "gpssc/runtime/experiment/Study.h"

namespace gpssc::rt {

/// What places a line, and says whether it is its replication's last.
struct RecordKey {
  uint64_t point, replication, run, runs;
};

struct DamagedRecord {};

/// With its line end.
std::string recordHeading(const Study &study);
void appendRecords(std::string &text, const Study &study, const Batch &batch);

/// These take a line without its end, and throw DamagedRecord.
RecordKey keyOfRecord(const Study &study, std::string_view line);
/// Adds the line to the batch if its replication belongs there. `names` indexes Batch::names.
void readRecord(const Study &study, std::string_view line, Batch &batch,
                std::map<std::string, uint32_t, std::less<>> &names);

} // namespace gpssc::rt
