#include "gpssc/runtime/experiment/Merge.h"

#include "gpssc/runtime/experiment/Archive.h"
#include "gpssc/runtime/experiment/Manifest.h"
#include "gpssc/runtime/experiment/Messages.h"
#include "gpssc/runtime/experiment/Plan.h"
#include "gpssc/runtime/experiment/Sweep.h"
#include "gpssc/runtime/experiment/WorkQueue.h"
#include "gpssc/runtime/report/Explanation.h"

namespace gpssc::rt {
namespace {

struct Shards {
  std::string name(uint64_t index) const { return fmt::format("{}/{}", index, folders.size()); }

  Study study;
  /// By shard.
  std::vector<std::vector<std::string>> folders;
};

Shards gather(std::span<const std::string> folders) {
  Shards shards;
  std::map<std::string, std::string> inputs;
  for (const std::string &folder : folders) {
    Manifest manifest = Manifest::read(folder);
    const Shard shard = manifest.study.shard.value_or(Shard());
    manifest.study.conditions["--shard's N"] = std::to_string(shard.count);
    if (shards.folders.empty()) {
      shards.study = manifest.study;
      shards.folders.resize(shard.count);
    }
    std::string differing = differences(manifest.study.conditions, shards.study.conditions);
    for (const auto &[name, digest] : manifest.inputs)
      if (inputs.try_emplace(name, digest).first->second != digest && differing.empty())
        differing = "the data file " + name;
    if (!differing.empty())
      refuse("{} is not of the same study as {}: it differs in {}", folder, folders[0], differing);
    shards.study.replications = std::max(shards.study.replications, manifest.study.replications);
    shards.folders[shard.index].push_back(folder);
  }
  shards.study.shard.reset();
  return shards;
}

void checkEachOnce(const Shards &shards) {
  std::vector<std::string> missing, faults;
  for (uint64_t index = 0; index < shards.folders.size(); ++index) {
    const std::vector<std::string> &folders = shards.folders[index];
    if (folders.empty())
      missing.push_back(shards.name(index));
    if (folders.size() > 1)
      faults.push_back(fmt::format("shard {} is doubled, in {}", shards.name(index),
                                   fmt::join(folders, " and ")));
  }
  if (!missing.empty())
    faults.push_back(fmt::format("shard{} {} {} missing", missing.size() == 1 ? "" : "s",
                                 fmt::join(missing, ", "), missing.size() == 1 ? "is" : "are"));
  if (!faults.empty())
    refuse("{}", fmt::join(faults, "; "));
}

void checkFinished(const Shards &shards, const Archive &archive) {
  const uint64_t points = shards.study.design.pointCount;
  std::map<uint64_t, uint64_t> lacking;
  for (uint64_t point = 0; point < points; ++point) {
    for (Job rest{point, 1, shards.study.replications}; rest.count;) {
      auto [piece, isHeld] = archive.firstPiece(rest);
      if (!isHeld) {
        const Share share = shareOf(piece, points, shards.folders.size());
        lacking[share.owner] += piece.count = share.count;
      }
      rest = rest.after(piece.count);
    }
  }
  std::string list;
  for (const auto &[index, count] : lacking)
    list += fmt::format("\n  {} (shard {}) lacks {}", shards.folders[index][0], shards.name(index),
                        count);
  if (!lacking.empty())
    refuse("the study of {} replications is unfinished; run these again with --resume:{}",
           shards.study.replications, list);
}

/// What a sequential study needs shows only as it is gone through again.
struct Unfinished final : Source {
  uint64_t run(std::span<const Job>, const Deliver &) override {
    refuse("the study is unfinished; run it again with --resume");
  }
};

} // namespace

StudyResult merge(const MergeOptions &options) {
  Shards shards = gather(options.folders);
  checkEachOnce(shards);
  planAnalysis(options.analysis, options.format, shards.study);
  Archive archive(shards.study);
  for (const std::string &folder : options.folders)
    archive.add(folder);
  if (!shards.study.isSequential())
    checkFinished(shards, archive);

  const Model source({.files = shards.study.source}, {});
  const std::vector<SourceMaker> readers(defaultThreads(), [&] {
    return createArchiveSource(archive, std::make_unique<Unfinished>());
  });
  return runSweep(shards.study, readers,
                  [&](uint64_t, uint64_t, const Fault &fault) { return describe(source, fault); });
}

} // namespace gpssc::rt
