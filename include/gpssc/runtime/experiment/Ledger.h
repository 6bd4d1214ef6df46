// Where all threads hand in a study's results.
#pragma once

#include "gpssc/runtime/experiment/Tally.h"

#include <mutex>

namespace gpssc::rt {

/// Gives the diagnostic for a replication's fault.
using Explain = std::function<std::string(uint64_t point, uint64_t replication, const Fault &)>;

class Ledger {
public:
  /// Writes into `result`, whose study must be set.
  explicit Ledger(StudyResult &result);

  /// Notes a batch's failures, and keeps those of its values that a later stage needs.
  void inspect(const Batch &batch);
  /// Takes a worker's sums, and clears them. A point that is complete is retired at once.
  void settle(uint64_t point, Tally &tally);

  // The rest is for the time between stages.
  const Tally &tallyOf(uint64_t point) const { return tallies.at(point); }
  /// Summarises the point and frees its sums.
  void retire(uint64_t point);
  void finish(const Explain &explain);

  /// The values of Study::baseline, for the replications in hand.
  Batch baseline;
  /// While it has room: the goal's measure, by point and replication.
  std::vector<std::vector<double>> firstStage;
  /// The points whose pilot runs showed no steady state.
  std::vector<uint64_t> unsettled;

private:
  struct Failure {
    uint64_t point, replication;
    Fault fault;
    uint64_t count = 1;

    std::pair<uint64_t, uint64_t> order() const { return {point, replication}; }
  };

  void summarise(uint64_t point, Tally &tally);
  void orderDiscoveries();

  StudyResult &result;
  const Study &study;
  std::mutex mutex;
  std::map<uint64_t, Tally> tallies;
  std::map<std::string, uint32_t> discoveries;
  std::map<std::pair<FaultKind, SourceLocation>, Failure> failures;
  std::optional<Failure> limit;
};

} // namespace gpssc::rt
