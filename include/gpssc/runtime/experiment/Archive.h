// The replications that folders already hold.
#pragma once

#include "gpssc/runtime/experiment/Batch.h"
#include "gpssc/runtime/experiment/Study.h"

#include <filesystem>
#include <mutex>

namespace gpssc::rt {

/// Only an index stays in memory. Once the files are added, any thread may read.
class Archive {
public:
  static constexpr const char *FileName = "replications.csv";

  /// The study says how a line is laid out.
  explicit Archive(const Study &study) : study(study) {}

  /// Gives the length of the file without what an interruption has left unfinished at its end.
  /// Throws UsageError if the rest is damaged.
  uint64_t add(const std::filesystem::path &folder);

  /// In replications.
  uint64_t size() const;
  bool empty() const { return extents.empty(); }
  /// A job's first replications, as far as they are all here or all absent.
  struct Piece {
    Job job;
    bool isHeld;
  };
  Piece firstPiece(const Job &job) const;
  /// Takes a piece that is held.
  void read(const Job &job, Batch &batch) const;

private:
  /// Consecutive replications on consecutive lines.
  struct Extent {
    std::pair<uint64_t, uint64_t> order() const { return {job.point, job.first}; }

    Job job;
    size_t file;
    uint64_t offset, size;
  };

  std::vector<Extent>::const_iterator extentAfter(const Job &job) const;

  const Study &study;
  std::vector<std::filesystem::path> files;
  mutable std::vector<Extent> extents;
  mutable std::once_flag ordered;
};

/// Reads what the archive holds, and asks `rest` for the other replications.
std::unique_ptr<Source> createArchiveSource(const Archive &archive, std::unique_ptr<Source> rest);

} // namespace gpssc::rt
