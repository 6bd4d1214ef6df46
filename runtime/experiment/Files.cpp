#include "gpssc/runtime/experiment/Files.h"

#include "gpssc/language/Language.h"
#include "gpssc/runtime/common/Paths.h"

#include <boost/crc.hpp>
#include <fcntl.h>
#include <fmt/format.h>
#include <fstream>
#include <sstream>
#include <unistd.h>

namespace gpssc::rt {

namespace fs = std::filesystem;

std::optional<std::string> readDataFile(const fs::path &path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (status.type() == fs::file_type::not_found)
    return "";
  std::ifstream file;
  if (fs::is_regular_file(status))
    file.open(path, std::ios::binary);
  if (!file.is_open())
    return std::nullopt;
  std::ostringstream contents;
  contents << file.rdbuf();
  return std::move(contents).str();
}

bool replaceDataFile(const fs::path &path, std::string_view contents) {
  std::error_code error;
  // Following links replaces the file that they lead to, and leaves them in place.
  const fs::path target = fs::weakly_canonical(path, error);
  const fs::file_status old = fs::status(target, error);
  if (fs::exists(old) && (!fs::is_regular_file(old) || access(target.c_str(), W_OK) != 0))
    return false;

  const fs::path temporary = target.string() + ".tmp" + std::to_string(getpid());
  std::FILE *file = std::fopen(temporary.c_str(), "wbx");
  if (!file)
    return false;
  error.clear();
  if (fs::exists(old))
    fs::permissions(temporary, old.permissions(), error);
  const bool written = !error &&
                       std::fwrite(contents.data(), 1, contents.size(), file) == contents.size() &&
                       std::fflush(file) == 0 && fsync(fileno(file)) == 0;
  if (std::fclose(file) == 0 && written && std::rename(temporary.c_str(), target.c_str()) == 0)
    return true;
  fs::remove(temporary, error);
  return false;
}

std::string digestOf(std::string_view bytes) {
  // CRC-64, with the polynomial of ECMA-182.
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693, ~0ULL, ~0ULL, true, true> crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return fmt::format("{:016x}", crc.checksum());
}

InputFiles::InputFiles(const fs::path &directory)
    : reader([=](const std::string &name) { return readDataFile(resolvePath(directory, name)); }) {}

const InputFiles::Contents &InputFiles::read(const std::string &name) {
  const std::scoped_lock lock(mutex);
  const auto found = files.find(name);
  return (found != files.end() ? found : files.emplace(name, reader(name)).first)->second;
}

bool InputFiles::addDigests(std::map<std::string, std::string> &digests) {
  const std::scoped_lock lock(mutex);
  const size_t known = digests.size();
  if (known != files.size())
    for (const auto &[name, contents] : files)
      if (!digests.contains(name))
        digests[name] = contents ? digestOf(*contents) : "unreadable";
  return digests.size() != known;
}

std::optional<std::string> PrivateFiles::read(const std::string &name) {
  const auto own = written.find(upperCase(name));
  return own != written.end() ? own->second.contents : originals.read(name);
}

bool PrivateFiles::write(const std::string &name, std::string_view contents) {
  written[upperCase(name)] = {name, std::string(contents)};
  return true;
}

} // namespace gpssc::rt
