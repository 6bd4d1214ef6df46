#include "gpssc/runtime/experiment/OutFolder.h"

#include "gpssc/runtime/experiment/Messages.h"
#include "gpssc/runtime/experiment/Records.h"

#include <csignal>
#include <sys/file.h>
#include <unistd.h>

namespace gpssc::rt {
namespace {

namespace fs = std::filesystem;

constexpr const char *FilesFolder = "files";

class Recorder final : public Source {
public:
  Recorder(OutFolder &folder, std::unique_ptr<Source> source)
      : folder(folder), source(std::move(source)) {}

  uint64_t run(std::span<const Job> jobs, const Deliver &deliver) override {
    return source->run(jobs, [&](const Batch &batch) {
      folder.record(batch, lines);
      deliver(batch);
    });
  }
  std::chrono::microseconds pace() const override { return source->pace(); }

private:
  OutFolder &folder;
  std::unique_ptr<Source> source;
  std::string lines;
};

/// Keeps a model's name for a file from leading out of its replication's folder.
fs::path confined(std::string name) {
  std::ranges::replace(name, '\\', '/');
  fs::path path;
  for (const fs::path &part : fs::path(name).relative_path())
    if (!part.empty() && part != ".")
      path /= part == ".." ? "__" : part;
  return path.empty() ? "_" : path;
}

std::map<std::string, std::string> conditionsOf(const Study &study) {
  std::map<std::string, std::string> conditions = study.conditions;
  if (study.shard)
    conditions["--shard"] = fmt::format("{}/{}", study.shard->index, study.shard->count);
  return conditions;
}

} // namespace

OutFolder::OutFolder(const Options &options, Study &study, InputFiles &inputs)
    : folder(options.out), inputs(inputs), archive(manifest.study) {
  check(options, study);
  // Past a limit on file size, a write is to fail as it does on a full disk.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  std::error_code error;
  if (fs::create_directories(folder, error); error)
    refuse("cannot make the folder {}: {}", folder.string(), error.message());
  records.reset(std::fopen((folder / Archive::FileName).c_str(), "abe"));
  if (!records)
    failToWrite(folder / Archive::FileName);
  // Some cluster file systems have no locks, and that is no reason to refuse them.
  if (flock(fileno(records.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    refuse("another run is writing to {}; give each its own folder", folder.string());
  // Another run may have come and gone since the first look.
  check(options, study);

  length = archive.add(folder);
  if (!manifest.write(folder))
    failToWrite(folder / Manifest::FileName);
  if (ftruncate(fileno(records.get()), static_cast<off_t>(length)) != 0)
    failToWrite(folder / Archive::FileName);
  if (!length)
    append(recordHeading(study));
}

void OutFolder::check(const Options &options, Study &study) {
  std::error_code ignored;
  if (!fs::exists(folder / Manifest::FileName, ignored)) {
    manifest.study = study;
    for (const fs::path &path : {folder / Archive::FileName, folder / FilesFolder})
      if (fs::exists(path, ignored) && !fs::is_empty(path, ignored))
        refuse("{} is in the way, and has no {} beside it; choose another folder for --out",
               path.string(), Manifest::FileName);
    return;
  }
  const Manifest stored = Manifest::read(folder);
  std::map<std::string, std::string> found = conditionsOf(stored.study),
                                     wanted = conditionsOf(study);
  for (const auto &[name, digest] : stored.inputs)
    inputs.read(name);
  inputs.addDigests(manifest.inputs);
  for (const auto &[name, digest] : stored.inputs) {
    found["the data file " + name] = digest;
    wanted["the data file " + name] = manifest.inputs[name];
  }
  if (const std::string differing = differences(found, wanted); !differing.empty())
    refuse("{} holds the results of another study, which differs in {}; choose another folder for "
           "--out",
           folder.string(), differing);
  if (!options.resumes)
    refuse("{} already holds results of this study; add --resume to keep them and do the rest",
           folder.string());
  if (!options.replications && study.isSequential() == stored.study.isSequential())
    study.replications = stored.study.replications;
  else if (!options.replications && !study.isSequential())
    refuse("the study in {} chose its own number of replications; repeat its --precision, "
           "--minimize or --maximize, or give --replications",
           folder.string());
  const bool extends = !study.isSequential() && !stored.study.isSequential() &&
                       study.replications >= stored.study.replications;
  manifest.study = extends ? study : stored.study;
}

std::unique_ptr<Source> OutFolder::wrap(std::unique_ptr<Source> source) {
  source = std::make_unique<Recorder>(*this, std::move(source));
  return archive.empty() ? std::move(source) : createArchiveSource(archive, std::move(source));
}

void OutFolder::record(const Batch &batch, std::string &lines) {
  for (const auto &[row, name, contents] : batch.files) {
    const fs::path path = folder / FilesFolder / fmt::format("point-{}", batch.job.point + 1) /
                          fmt::format("replication-{}", batch.job.first + row) / confined(name);
    std::error_code ignored;
    fs::create_directories(path.parent_path(), ignored);
    std::FILE *file = std::fopen(path.c_str(), "wbe");
    if (!file)
      failToWrite(path);
    const bool isWritten =
        std::fwrite(contents.data(), 1, contents.size(), file) == contents.size();
    if (std::fclose(file) != 0 || !isWritten)
      failToWrite(path);
  }
  lines.clear();
  appendRecords(lines, manifest.study, batch);

  const std::scoped_lock lock(mutex);
  if (!failure && inputs.addDigests(manifest.inputs) && !manifest.write(folder)) {
    failure = errno;
    failToWrite(folder / Manifest::FileName);
  }
  append(lines);
  recorded += batch.job.count;
}

/// After a failure the file ends in a whole line, and nothing more is added.
void OutFolder::append(std::string_view text) {
  const int file = fileno(records.get());
  for (std::string_view rest = text; !rest.empty() && !failure;) {
    if (const ssize_t written = write(file, rest.data(), rest.size()); written >= 0)
      rest.remove_prefix(written);
    else
      failure = errno;
  }
  if (failure) {
    std::ignore = ftruncate(file, static_cast<off_t>(length));
    errno = failure;
    failToWrite(folder / Archive::FileName);
  }
  length += text.size();
}

/// Whether a study has used every replication that the folder has, or is meant to get.
bool OutFolder::isCoveredBy(const StudyResult &result) const {
  uint64_t used = 0;
  for (const PointResult &point : result.points) {
    if (!manifest.study.isSequential() && point.replications < manifest.study.replications)
      return false;
    used += point.replications;
  }
  return !result.points.empty() && used >= archive.size() + recorded;
}

void OutFolder::finish(const StudyResult &result) {
  if (fdatasync(fileno(records.get())) != 0)
    failToWrite(folder / Archive::FileName);
  if (!isCoveredBy(result))
    return;
  manifest.study = result.study;
  if (!manifest.write(folder))
    failToWrite(folder / Manifest::FileName);
}

void OutFolder::failToWrite(const fs::path &path) const {
  const std::string cause = std::generic_category().message(errno);
  refuse("cannot write {}: {}; what {} has so far is kept, and --resume does the rest",
         path.string(), cause, folder.string());
}

} // namespace gpssc::rt
