// Clang is in a plug-in, so that a model with no C++ neither waits for it nor needs it installed.
#include "gpssc/compiler/foreign/Foreign.h"

#include <dlfcn.h>
#include <fmt/format.h>

namespace gpssc::foreign {

std::optional<Program> compile(const Request &request, const std::string &plugin,
                               Sources &sources) {
  Program program;
  if (request.paths.empty())
    return program;
  const auto addSource = [&](const std::string &path) {
    try {
      return sources.load(path);
    } catch (const SourceError &error) {
      throw std::runtime_error(fmt::format("cannot read {}: {}", path, error.what()));
    }
  };
  void *library = dlopen(plugin.c_str(), RTLD_LAZY);
  void *entry = library ? dlsym(library, "gpssc_compileForeign") : nullptr;
  if (!entry)
    throw std::runtime_error(fmt::format("cannot load Clang to compile C++: {}", dlerror()));
  if (!reinterpret_cast<decltype(&gpssc_compileForeign)>(entry)(request, addSource, program))
    return std::nullopt;
  return program;
}

} // namespace gpssc::foreign
