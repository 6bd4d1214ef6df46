#include "gpssc/runtime/common/Paths.h"

#include "gpssc/language/Language.h"

namespace gpssc {

namespace fs = std::filesystem;

fs::path resolvePath(const fs::path &directory, std::string name) {
  std::ranges::replace(name, '\\', '/');
  // A Windows drive has no counterpart here, so only the file's own name is kept.
  if (name.size() > 2 && isLetter(name[0]) && name[1] == ':')
    name = fs::path(name.substr(2)).filename();
  fs::path resolved = directory;
  for (const fs::path &part : fs::path(name)) {
    std::error_code ignored;
    fs::path match;
    if (!fs::exists(resolved / part, ignored)) {
      for (const auto &entry : fs::directory_iterator(resolved.empty() ? "." : resolved, ignored)) {
        const fs::path candidate = entry.path().filename();
        if (upperCase(candidate.native()) == upperCase(part.native()) &&
            (match.empty() || candidate < match))
          match = candidate;
      }
    }
    resolved /= match.empty() ? part : match;
  }
  return resolved;
}

} // namespace gpssc
