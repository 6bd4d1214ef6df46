// What the parts of sema share: the model's names, and the code that is being written.
#pragma once

#include "gpssc/compiler/sema/Numbering.h"
#include "gpssc/compiler/sema/Sema.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <set>
#include <unordered_map>

namespace gpssc::sema {

using ast::Expression;
using ir::Op;
using ir::Operand;

/// What the whole model says about one name. It is known before anything is lowered.
struct Symbol {
  NameId id{};
  /// The block that it labels, or 0.
  uint32_t block = 0;
  /// By EQU, INTEGRATE or a PLUS assignment.
  bool isAssigned = false;
  std::set<EntityKind> defines;
  /// The last procedure of that name.
  const ast::Procedure *procedure = nullptr;
  uint32_t routine = 0;
};

/// The transition or routine that is being written.
struct Frame {
  ir::Code code;
  ir::Label current{};
  /// By register.
  std::vector<ir::Type> types;
  /// Whether there can be an active transaction.
  bool hasTransaction = true;
  /// In a VARIABLE of a dialect with integers, each operand and quotient is truncated; in an
  /// FVARIABLE none is. Elsewhere the operands' types decide.
  enum Arithmetic : uint8_t { ByType, Whole, Real } arithmetic = ByType;
  std::map<std::string, uint32_t> locals;
  std::set<std::string> temporaryMatrices;
};

class Context {
public:
  Context(const ast::Model &model, const foreign::Program &foreign, const Sources &sources,
          Numbering &numbering, Diagnostics &diagnostics);

  void begin(const ast::Statement &statement) {
    location = statement.location;
    statementOrder = statement.order;
  }

  Symbol &symbol(const std::string &name);
  bool isProcedure(const std::string &name) const {
    return symbols.contains(name) && symbols.at(name).procedure;
  }
  /// "; did you mean X?" among the names that `fits` accepts, or nothing.
  std::string suggest(std::string_view name, llvm::function_ref<bool(const Symbol &)> fits);
  /// Whether the name is one of the present procedure's, and so hides a global one.
  bool isLocal(const std::string &name) const { return frame.locals.contains(name); }
  /// `node` is the statement or expression that draws.
  DrawSite drawSite(const void *node);
  bool hasWholeClock() const { return module.info.facts[Fact::WholeClock]; }
  /// The type of the parameter, savevalue or matrix that `specifier` numbers.
  CellType cellType(EntityKind kind, const Expression &specifier) const;
  size_t text(std::string literal) {
    module.info.texts.push_back(std::move(literal));
    return module.info.texts.size() - 1;
  }
  int64_t setting(SettingInfo::Kind kind, const std::string &target,
                  std::optional<CellType> type = {});
  /// The value of the constant that is the whole expression, if --set can reach it.
  std::optional<double> settableValue(const Expression &expression) const;

  Operand emit(Op op, llvm::ArrayRef<Operand> operands = {});
  ir::Label newLabel();
  void startAt(ir::Label label) { frame.current = label; }
  /// Like startAt, but the code so far runs on into it.
  void continueAt(ir::Label label);
  bool hasEnded() const;
  /// Code that is written after this continues from whichever arms have not ended.
  void branch(Operand condition, llvm::function_ref<void()> ifTrue,
              llvm::function_ref<void()> ifFalse = {});

  /// Writes code in a frame of its own.
  ir::Code write(llvm::function_ref<void()> body);
  uint32_t reserveRoutine(std::string name);
  void defineRoutine(uint32_t index, llvm::function_ref<Operand()> result);
  /// A routine that gives that value whenever the runtime asks.
  Deferred defer(std::string name, llvm::function_ref<Operand()> result);

  template <class Kind, class... Arguments>
  void report(SourceLocation where, Kind diagnostic, const Arguments &...arguments) {
    diagnostics.report(where, diagnostic, arguments...);
  }

  const ast::Model &model;
  const foreign::Program &foreign;
  const Sources &sources;
  const Policies &policies;
  Numbering &numbering;
  Diagnostics &diagnostics;
  ir::Module module;
  Frame frame;
  /// Of the instructions that are being emitted.
  SourceLocation location;
  double statementOrder = 0;
  /// The latest expression whose value is not used.
  const Expression *discarded = nullptr;

  /// The commands, by label.
  std::multimap<std::string, const ast::Statement *> definitions;
  /// With the verb that declares each.
  std::map<std::string, Verb> ampervariables;
  /// The constants that become settings if they are lowered, with their targets and values.
  std::unordered_map<const Expression *, std::pair<std::string, double>> literals;
  std::set<Mention> mentions;
  std::set<EntityKind> computedKinds;
  /// The kinds that are defined under a name whose number the model chooses.
  std::set<EntityKind> numberedKinds;
  /// DoCommand can define and assign anything.
  bool givesCommands = false;
  bool hasExecute = false;
  /// Names with no value that are used as numbers.
  std::vector<const Expression *> valuelessNames;
  /// Names with no value that are compared, and those that are stored or passed on. A name that is
  /// compared, and stands for nothing else, is probably a mistake.
  std::vector<const Expression *> comparedNames;
  std::set<NameId> storedNames;
  /// Expressions that sema has made, kept for as long as the lists above may point at them.
  std::deque<Expression> synthesised;

private:
  void choosePolicies();
  void declareAmpervariables(const ast::Statement &declaration);
  void declareNumber(const ast::Statement &equ);
  void declareStatements();
  void declareEffects(const ast::PlusStatement &statement, std::set<std::string> &locals);

  std::unordered_map<std::string, Symbol> symbols;
  std::map<const void *, DrawSite> drawSites;
  /// Classic GPSS with a real clock does not truncate what it stores either.
  bool storesReals = false;
  std::map<std::tuple<SettingInfo::Kind, std::string, std::optional<CellType>>, int64_t> settings;
  size_t suggestionsLeft = 200;
};

/// Gives the instructions that are emitted while it lives another location.
class Located {
public:
  Located(Context &context, SourceLocation location)
      : context(context), outer(std::exchange(context.location, location)) {}
  Located(const Located &) = delete;
  Located &operator=(const Located &) = delete;
  ~Located() { context.location = outer; }

private:
  Context &context;
  SourceLocation outer;
};

} // namespace gpssc::sema
