// study.json: what the results in a folder are the results of.
#pragma once

#include "gpssc/runtime/experiment/Study.h"

#include <filesystem>

namespace gpssc::rt {

struct Manifest {
  static constexpr const char *FileName = "study.json";

  /// Throws UsageError if the file is missing, damaged or of another format version.
  static Manifest read(const std::filesystem::path &folder);
  /// Replaces the file whole. Returns false if it cannot.
  bool write(const std::filesystem::path &folder) const;

  Study study;
  /// The digest of each data file that the replications have read, by the model's name for it.
  std::map<std::string, std::string> inputs;
};

/// In what the conditions differ, such as "--seed (1, not 2)". Empty if in nothing.
std::string differences(const std::map<std::string, std::string> &found,
                        const std::map<std::string, std::string> &wanted);

} // namespace gpssc::rt
