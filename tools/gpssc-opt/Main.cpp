// Runs passes on the text of the transition IR, verifying it before and after each.
#include "gpssc/compiler/ir/Text.h"
#include "gpssc/compiler/passes/Passes.h"

#include <CLI/CLI.hpp>
#include <llvm/Support/MemoryBuffer.h>

using namespace gpssc;

int main(int argc, char **argv) try {
  CLI::App app("Runs passes on gpssc's transition IR, in the order given, and prints the result.");
  std::string input = "-";
  app.add_option("input", input, "The output of gpssc --emit=ir; by default, standard input");
  std::map<const CLI::Option *, void (*)(ir::Module &)> actions;
  const auto offer = [&](const passes::Pass &pass) {
    CLI::Option *flag = app.add_flag("--" + std::string(pass.spelling));
    actions[flag->description(std::string(pass.summary))] = pass.run;
  };
  offer({"all", "Every pass, as in gpssc -O2", passes::optimise});
  std::ranges::for_each(passes::All, offer);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError &error) {
    return app.exit(error) ? 2 : 0;
  }

  const auto text = llvm::MemoryBuffer::getFileOrSTDIN(input);
  if (!text) {
    std::cerr << "gpssc-opt: error: cannot read " << input << ": " << text.getError().message()
              << '\n';
    return 2;
  }
  ir::Module module = ir::parse(text.get()->getBuffer());
  ir::verify(module);
  for (const CLI::Option *option : app.parse_order()) {
    if (actions.contains(option)) {
      actions[option](module);
      ir::verify(module);
    }
  }
  std::cout << ir::print(module);
  return 0;
} catch (const std::exception &error) {
  std::cerr << "gpssc-opt: error: " << error.what() << '\n';
  return 1;
}
