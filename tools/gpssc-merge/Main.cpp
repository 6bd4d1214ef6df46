// The driver runs this for `gpssc merge`, so that the compiler need not hold the runtime.
#include "gpssc/runtime/experiment/Merge.h"
#include "gpssc/runtime/experiment/Summary.h"

int main(int argc, char **argv) {
  using namespace gpssc::rt;
  return runProgram([&] {
    const auto parsed = parseMergeOptions(argc, argv);
    if (const auto *status = std::get_if<ExitStatus>(&parsed))
      return *status;
    const auto &options = std::get<MergeOptions>(parsed);
    return present(merge(options), options.format);
  });
}
