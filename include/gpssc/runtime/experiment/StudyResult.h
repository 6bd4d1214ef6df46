// What a finished study found. Every form of the summary is made from this alone.
#pragma once

#include "gpssc/runtime/experiment/Statistics.h"
#include "gpssc/runtime/experiment/Study.h"

namespace gpssc::rt {

/// Bin i counts the values from `first + i * width`, up to but not including the next bin's. If all
/// values are equal, there is one bin of width 0.
struct Histogram {
  double first = 0, width = 0;
  std::vector<uint64_t> counts;
};

/// One measure at one point.
struct ResultRow {
  /// Which of the printing STARTs, from 1.
  uint32_t run = 1;
  /// Indexes StudyResult::measures.
  uint32_t measure = 0;
  Summary summary;
  /// The replications in which it had no value, being an average over no entries or the like.
  uint64_t withoutValue = 0;
  /// This point less Study::baseline, replication by replication. Its count is 0 if there is none.
  Summary difference;
  /// One for each of Study::percentiles; NaN if there were no values.
  std::vector<double> quantiles;
  /// Has no bins unless Study::wantsHistograms and there were values.
  Histogram histogram;
};

struct PointResult {
  /// Those that were run, and those of them that failed.
  uint64_t replications = 0, failed = 0;
  /// The time chosen, if Study::choosesWarmup.
  double warmup = 0;
  /// The queues and user chains that were still growing at the end, such as Q$LINE.
  std::vector<std::string> growing;
  /// By run and then by measure. Every run has a row for each of Study::measures.
  std::vector<ResultRow> rows;
};

struct Selection {
  uint64_t best = 0;
  /// The others that were not ruled out when the replications ran out. If there are any, the
  /// confidence is not that of `best` alone.
  std::vector<uint64_t> rivals;
  /// In the measure's units.
  double indifference = 0;
  /// The conclusion in words, with its confidence.
  std::string verdict;
};

/// The replications that failed at one place for one cause.
struct FailureGroup {
  uint64_t count = 0;
  /// Of the first of them: the diagnostic, in several lines, and the options that replay it.
  std::string diagnostic, replayOptions;
  uint64_t point = 0, replication = 0;
};

struct StudyResult {
  enum Ending : uint8_t { Complete, Interrupted, ReachedLimit };

  uint64_t failedReplications() const;
  bool hasSeveralRuns() const;

  Study study;
  Ending ending = Complete;
  /// Study::measures, and then those that were discovered.
  std::vector<MeasureName> measures;
  /// Indexed like the design's points. Empty unless the study is complete, and for a shard.
  std::vector<PointResult> points;
  std::optional<Selection> selection;
  /// Sentences that the reader must see beside the figures.
  std::vector<std::string> notes;
  /// In the order of their first replications.
  std::vector<FailureGroup> failures;
  bool droppedFiles = false;
};

} // namespace gpssc::rt
