// The files behind a model's data streams.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace gpssc::rt {

/// Empty if the file does not exist, and nothing if it cannot be read.
std::optional<std::string> readDataFile(const std::filesystem::path &path);

/// Either the whole of the new contents is there afterwards, or the old file is.
bool replaceDataFile(const std::filesystem::path &path, std::string_view contents);

/// A short text that changes whenever the bytes do, barring design.
std::string digestOf(std::string_view bytes);

/// The original data files. Each is read once, so every replication on any thread sees the same.
class InputFiles {
public:
  using Contents = std::optional<std::string>;
  using Reader = std::function<Contents(const std::string &name)>;

  explicit InputFiles(Reader reader) : reader(std::move(reader)) {}
  explicit InputFiles(const std::filesystem::path &directory);

  const Contents &read(const std::string &name);
  /// Adds the digests of the files that have been read so far, by name. Returns whether any is new.
  bool addDigests(std::map<std::string, std::string> &digests);

private:
  Reader reader;
  std::mutex mutex;
  std::map<std::string, Contents> files;
};

/// What one replication sees: the original files and its own writing, and nobody else's.
class PrivateFiles {
public:
  struct File {
    std::string name, contents;
  };

  explicit PrivateFiles(InputFiles &originals) : originals(originals) {}

  std::optional<std::string> read(const std::string &name);
  bool write(const std::string &name, std::string_view contents);

  /// By name in upper case.
  std::map<std::string, File> written;

private:
  InputFiles &originals;
};

} // namespace gpssc::rt
