// Decides which replications a study runs next.
//
// All points that are still live advance together, and each decision is made between stages from
// exact sums. So neither timing nor the division of the work can change one.
#pragma once

#include "gpssc/runtime/experiment/Contest.h"
#include "gpssc/runtime/experiment/Ledger.h"
#include "gpssc/runtime/experiment/WorkQueue.h"

namespace gpssc::rt {

class Schedule {
public:
  Schedule(StudyResult &result, Ledger &ledger);

  /// The stage before must be in the ledger.
  std::optional<Stage> next();
  /// How many replications have been decided on so far, in all.
  uint64_t planned() const { return plannedInAll; }

private:
  void aimAt(uint64_t replications);
  void review();
  double costOf(uint64_t point) const;
  bool openContest();
  uint64_t neededForPrecision(uint64_t point) const;
  void conclude();

  StudyResult &result;
  const Study &study;
  Ledger &ledger;

  std::vector<uint64_t> live;
  /// Each live point has had `done` replications, and gets `target` before the next review.
  uint64_t done = 0, target = 0, plannedInAll = 0;
  /// The other points' turn, after the baseline's.
  std::optional<Stage> compared;

  std::optional<Contest> contest;
  double indifference = 0;
  std::vector<uint64_t> imprecise;
};

} // namespace gpssc::rt
