// A study that is spread over the ranks of an MPI job.
//
// Rank 0 conducts the study as it would alone, with each thread of the other ranks as one more
// source. It also reads and writes all files, so the ranks need share no file system.
#pragma once

#include "gpssc/runtime/experiment/Link.h"
#include "gpssc/runtime/experiment/Plan.h"

namespace gpssc::rt {

class Ranks {
public:
  explicit Ranks(std::unique_ptr<Link> link) : link(std::move(link)) {}
  /// Rank 0 dismisses the others, however it ends.
  ~Ranks();

  bool conducts() const { return link->job.rank == 0; }
  unsigned threads(const Options &options) const;

  /// On rank 0: gives a source for each thread of the other ranks.
  std::vector<SourceMaker> recruit(const Plan &plan, const Script &script);

  /// On the others: takes the files that the options name from rank 0. Gives nothing if rank 0 has
  /// refused the study.
  std::optional<Script> awaitFiles(Options &options);
  /// Runs replications until dismissed.
  void serve(const Model &model, const Plan &plan);

private:
  std::unique_ptr<Link> link;
  bool hasRecruited = false, isDismissed = false;
  std::vector<Lane> lanes;
};

} // namespace gpssc::rt
