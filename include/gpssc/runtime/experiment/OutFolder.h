// The folder of --out.
//
// Nothing is ever rewritten in place. The manifest and a replication's files are complete before
// the line that depends on them is appended, so a study can be stopped at any instant.
#pragma once

#include "gpssc/runtime/experiment/Archive.h"
#include "gpssc/runtime/experiment/Files.h"
#include "gpssc/runtime/experiment/Manifest.h"
#include "gpssc/runtime/experiment/Options.h"
#include "gpssc/runtime/experiment/StudyResult.h"

namespace gpssc::rt {

class OutFolder {
public:
  /// Throws UsageError, and changes nothing, if the folder holds other results or is in use. A
  /// resumed study that gives no number of replications takes that of the folder.
  OutFolder(const Options &options, Study &study, InputFiles &inputs);

  /// Makes a source skip what is stored, and store the rest.
  std::unique_ptr<Source> wrap(std::unique_ptr<Source> source);
  /// `lines` is scratch space.
  void record(const Batch &batch, std::string &lines);
  /// Waits until all is on the disk. The stored study gives way only to one that includes it.
  void finish(const StudyResult &result);

private:
  struct Closer {
    void operator()(std::FILE *file) const { static_cast<void>(std::fclose(file)); }
  };

  void check(const Options &options, Study &study);
  bool isCoveredBy(const StudyResult &result) const;
  void append(std::string_view text);
  [[noreturn]] void failToWrite(const std::filesystem::path &path) const;

  const std::filesystem::path folder;
  InputFiles &inputs;
  Manifest manifest;
  Archive archive;

  std::mutex mutex;
  std::unique_ptr<std::FILE, Closer> records;
  uint64_t length = 0, recorded = 0;
  /// The error that has ended the writing, if any.
  int failure = 0;
};

} // namespace gpssc::rt
