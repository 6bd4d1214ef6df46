// Links with lld in this process, so that a user needs no other tool.
#include "gpssc/compiler/codegen/Codegen.h"

#include <lld/Common/Driver.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

LLD_HAS_DRIVER(elf)

namespace gpssc::codegen {

std::string link(std::span<const std::string> objects, const std::string &runtimePath,
                 bool needsLibraries) {
  const auto check = [](std::error_code error) {
    if (error)
      throw std::system_error(error, "cannot use the folder for temporary files");
  };
  // lld reads and writes only files.
  llvm::SmallString<128> folder;
  check(llvm::sys::fs::createUniqueDirectory("gpssc", folder));
  const llvm::scope_exit cleanUp([&] { std::ignore = llvm::sys::fs::remove_directories(folder); });
  const std::string executable = (folder + "/model").str();

  // The runtime comes last, since it ends with the terminator of the unwinding tables.
  std::vector<std::string> arguments{"ld.lld",      "-static", "--eh-frame-hdr",
                                     "--threads=1", "-o",      executable};
  for (const std::string &object : objects) {
    arguments.push_back(executable + std::to_string(arguments.size()) + ".o");
    check(errorToErrorCode(llvm::writeToOutput(arguments.back(), [&](llvm::raw_ostream &file) {
      file << object;
      return llvm::Error::success();
    })));
  }
  arguments.push_back(runtimePath);
  if (needsLibraries)
    for (const llvm::StringRef library : llvm::split(GPSSC_SYSTEM_LIBRARIES, ':'))
      arguments.push_back(library.str());

  std::string messages;
  llvm::raw_string_ostream stream(messages);
  const auto pointers =
      llvm::map_to_vector(arguments, [](const std::string &argument) { return argument.c_str(); });
  if (lld::lldMain(pointers, stream, stream, {{lld::Gnu, &lld::elf::link}}).retCode)
    throw LinkError("linking failed:\n" + messages);
  const auto linked = llvm::MemoryBuffer::getFile(executable);
  check(linked.getError());
  return linked.get()->getBuffer().str();
}

} // namespace gpssc::codegen
