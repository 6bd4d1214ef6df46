// GPSS/H's control language.
#pragma once

#include "gpssc/compiler/sema/Lowering.h"

namespace gpssc::sema {

/// These serve the control statement and its block form alike.
void lowerLet(Context &context, const ast::Statement &statement);
void lowerPicture(Context &context, const ast::Statement &statement);
void lowerList(Context &context, const ast::Statement &statement, llvm::function_ref<void()> atEnd);

struct Loop {
  const Expression *index = nullptr, *step = nullptr;
  ir::Label top{}, exit{};
};

/// Lives while the model's commands are lowered, and starts by setting the ampervariables.
class ControlLowering {
public:
  explicit ControlLowering(Context &context);

  /// Does nothing for any other command.
  void lower(const ast::Statement &statement);
  void finish();

private:
  /// An open DO or IF.
  struct Construct {
    const ast::Statement *statement;
    Loop loop;
    ir::Label end{}, otherwise{};
  };

  void declare(const Expression &variable, bool isText);
  void jumpTo(const std::string &label, SourceLocation location);
  Construct *innermost(const ast::Statement &statement, Verb opener);
  void beginArm(Construct &choice, const ast::Statement &statement);

  Context &context;
  std::map<std::string, ir::Label> labels;
  std::set<std::string> placed;
  std::vector<Construct> open;
};

} // namespace gpssc::sema
