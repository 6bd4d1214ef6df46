// The unit of a study's work, and where its results come from.
#pragma once

#include "gpssc/runtime/core/Fault.h"
#include "gpssc/runtime/experiment/Statistics.h"

#include <chrono>
#include <functional>

namespace gpssc::rt {

/// Consecutive replications of one point. They count from 1.
struct Job {
  static constexpr uint64_t MostReplications = 1000;

  uint64_t end() const { return first + count; }
  Job after(uint64_t done) const { return {point, first + done, count - done}; }

  uint64_t point = 0, first = 1, count = 0;
};

struct Warmup {
  double time = 0;
  /// False if the pilot runs showed no steady state.
  bool settles = true;
};

/// All that a job's replications gave. Each is a row, and each measure of each run a column.
struct Batch {
  /// A value that only some replications have.
  struct Finding {
    uint64_t row;
    uint32_t run;
    /// Indexes `names`.
    uint32_t name;
    double value;
  };
  struct Failure {
    uint64_t row;
    Fault fault;
  };
  struct File {
    uint64_t row;
    std::string name, contents;
  };

  /// Makes it empty, with room for the job.
  void reset(const Job &wanted, size_t measures);
  /// Takes back what the last row has so far.
  void forget(uint64_t row);

  size_t runCount() const { return values.size() / (measureCount * stride); }
  /// The first of a run's columns, which lie `stride` apart.
  double *columns(size_t run) {
    if (const size_t size = (run + 1) * measureCount * stride; values.size() < size) [[unlikely]]
      values.resize(size, Summary::Unknown);
    return &values[run * measureCount * stride];
  }
  std::span<const double> column(size_t run, size_t measure) const {
    return {&values[(run * measureCount + measure) * stride], job.count};
  }

  /// May have been cut short since the reset.
  Job job;
  size_t measureCount = 0, stride = 0;
  /// NaN where a measure has no value.
  std::vector<double> values;
  /// By row: how many runs were measured.
  std::vector<uint32_t> runs;
  Warmup warmup;

  /// These are in the order of rows and runs. The first are the measures of entities that only
  /// computed numbers reach; the second, the contents of queues that were growing as a run ended.
  std::vector<Finding> discovered, growing;
  std::vector<std::string> names;
  std::vector<Failure> failures;
  std::vector<File> files;
  bool droppedFiles = false;

  /// What kept the replication after the last row from ending.
  std::optional<Fault> limit;
  bool interrupted = false;
};

/// Gives the results of replications: by running them here, by asking another MPI rank, or from a
/// folder. A replication depends only on its point and number, so all sources agree. Each belongs
/// to one thread.
class Source {
public:
  using Deliver = std::function<void(const Batch &)>;

  virtual ~Source() = default;
  /// Works through the jobs in order, and may stop early. Returns how many replications it did.
  virtual uint64_t run(std::span<const Job> jobs, const Deliver &deliver) = 0;
  /// How long a call should take for its overhead not to matter.
  virtual std::chrono::microseconds pace() const { return std::chrono::milliseconds(1); }
};

/// Called on the thread that will use the source.
using SourceMaker = std::function<std::unique_ptr<Source>()>;

} // namespace gpssc::rt
