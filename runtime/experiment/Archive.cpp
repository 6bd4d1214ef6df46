#include "gpssc/runtime/experiment/Archive.h"

#include "gpssc/runtime/experiment/Messages.h"
#include "gpssc/runtime/experiment/Records.h"

#include <fstream>

namespace gpssc::rt {
namespace {

class ArchiveSource final : public Source {
public:
  ArchiveSource(const Archive &archive, std::unique_ptr<Source> rest)
      : archive(archive), rest(std::move(rest)) {}

  uint64_t run(std::span<const Job> jobs, const Deliver &deliver) override {
    uint64_t done = 0;
    // Neighbouring pieces that are absent go to the other source in one call.
    std::vector<Job> absent;
    uint64_t wanted = 0;
    const auto catchUp = [&] {
      done += absent.empty() ? 0 : rest->run(absent, deliver);
      absent.clear();
      return done == wanted;
    };
    for (Job job : jobs) {
      while (job.count) {
        const auto [piece, isHeld] = archive.firstPiece(job);
        if (!isHeld) {
          absent.push_back(piece);
        } else if (catchUp()) {
          archive.read(piece, batch);
          deliver(batch);
          done += piece.count;
        } else {
          return done;
        }
        wanted += piece.count;
        job = job.after(piece.count);
      }
    }
    catchUp();
    return done;
  }

  /// A part of an extent costs as much to read as the whole, so claims must be free to outgrow one.
  std::chrono::microseconds pace() const override {
    return std::max<std::chrono::microseconds>(rest->pace(), std::chrono::milliseconds(20));
  }

private:
  const Archive &archive;
  std::unique_ptr<Source> rest;
  Batch batch;
};

/// An editor may have saved the file with CRLF line ends and a byte-order mark.
std::string_view bare(std::string_view line) {
  line.remove_prefix(line.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  line.remove_suffix(line.ends_with('\r') ? 1 : 0);
  return line;
}

} // namespace

uint64_t Archive::add(const std::filesystem::path &folder) {
  const std::filesystem::path &path = files.emplace_back(folder / FileName);
  if (!std::filesystem::exists(path))
    return 0;
  std::ifstream file(path, std::ios::binary);
  std::string line;
  std::getline(file, line);
  // A run may have been stopped within the heading.
  const std::string heading = recordHeading(study);
  if (!heading.starts_with(std::string(bare(line)) + (file.eof() ? "" : "\n")))
    refuse("{}:1: the heading is not as gpssc wrote it; if a spreadsheet saved the file, put the "
           "original back. It must be plain text that starts with this line:\n{}",
           path.string(), heading.substr(0, heading.size() - 1));
  uint64_t offset = file.eof() ? 0 : line.size() + 1, whole = offset, number = 1;
  RecordKey last{};
  try {
    while (std::getline(file, line) && !file.eof()) {
      offset += line.size() + 1;
      ++number;
      const RecordKey key = keyOfRecord(study, bare(line));
      const bool goesOn = last.run < last.runs;
      if (key.run != (goesOn ? last.run + 1 : 1) ||
          (goesOn && (key.point != last.point || key.replication != last.replication)))
        throw DamagedRecord();
      if (last = key; key.run < key.runs)
        continue;
      Extent *extent = extents.empty() ? nullptr : &extents.back();
      if (!extent || extent->file != files.size() - 1 || extent->job.point != key.point ||
          extent->job.end() != key.replication || extent->job.count == Job::MostReplications)
        extent = &extents.emplace_back(Job{key.point, key.replication}, files.size() - 1, whole);
      ++extent->job.count;
      extent->size = offset - extent->offset;
      whole = offset;
    }
  } catch (const DamagedRecord &) {
    refuse("{}:{}: this line is not as gpssc wrote it; delete it and all after it, and resume",
           path.string(), number);
  }
  if (!file.eof())
    refuse("cannot read {}", path.string());
  return whole;
}

uint64_t Archive::size() const {
  uint64_t replications = 0;
  for (const Extent &extent : extents)
    replications += extent.job.count;
  return replications;
}

/// The first extent that begins after the job does.
std::vector<Archive::Extent>::const_iterator Archive::extentAfter(const Job &job) const {
  std::call_once(ordered, [&] { std::ranges::sort(extents, {}, &Extent::order); });
  return std::ranges::upper_bound(extents, std::pair(job.point, job.first), {}, &Extent::order);
}

Archive::Piece Archive::firstPiece(const Job &job) const {
  const auto after = extentAfter(job);
  const bool isHeld = after != extents.begin() && after[-1].job.point == job.point &&
                      after[-1].job.end() > job.first;
  uint64_t end = job.end();
  if (isHeld)
    end = std::min(end, after[-1].job.end());
  else if (after != extents.end() && after->job.point == job.point)
    end = std::min(end, after->job.first);
  return {{job.point, job.first, end - job.first}, isHeld};
}

void Archive::read(const Job &job, Batch &batch) const {
  const Extent &extent = extentAfter(job)[-1];
  // A file is opened for each read, since there may be more shards than a process may have open.
  std::ifstream file(files[extent.file], std::ios::binary);
  std::string text(extent.size, '\0');
  if (!file.seekg(static_cast<std::streamoff>(extent.offset)).read(text.data(), std::ssize(text)))
    refuse("cannot read {}", files[extent.file].string());
  batch.reset(job, study.measures.size());
  std::map<std::string, uint32_t, std::less<>> names;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    try {
      readRecord(study, bare(line), batch, names);
    } catch (const DamagedRecord &) {
      refuse("{}: this line is not as gpssc wrote it; delete it, and resume:\n{}",
             files[extent.file].string(), line.substr(0, 200));
    }
  }
}

std::unique_ptr<Source> createArchiveSource(const Archive &archive, std::unique_ptr<Source> rest) {
  return std::make_unique<ArchiveSource>(archive, std::move(rest));
}

} // namespace gpssc::rt
