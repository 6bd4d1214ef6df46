// The parts of sema, as they call each other.
#pragma once

#include "gpssc/compiler/sema/Context.h"

namespace gpssc::sema {

// Expressions.cpp. Each function gives an operand of the IR type that it is named after.

/// A name with no value stands for its number.
Operand lowerValue(Context &context, const Expression &expression);
Operand lowerNumber(Context &context, const Expression &expression);
/// For one side of a comparison, where a name may stand for its number too.
Operand lowerComparand(Context &context, const Expression &expression);
Operand lowerInteger(Context &context, const Expression &expression);
Operand lowerTruth(Context &context, const Expression &expression);
Operand lowerComparison(Context &context, Relation relation, const Expression &left,
                        const Expression &right);
void lowerForEffect(Context &context, const Expression &expression);
/// As in "2 arguments (stream, mean)".
std::string describeArguments(size_t count, std::string_view names);
Operand toInteger(Context &context, Operand number);
Operand toNumber(Context &context, Operand value);
Operand lowerCall(Context &context, const Expression &call, bool conducts = false);
/// The matrix and the offset in it, for MX or an element in brackets.
std::pair<Operand, Operand> lowerElement(Context &context, const Expression &element);
Operand lowerMatrixOffset(Context &context, Operand matrix, std::span<const Expression> indices,
                          bool needsAllIndices);

// Foreign.cpp

/// Gives nothing unless the call is to a function of the user's C or C++.
std::optional<Operand> lowerForeignCall(Context &context, const Expression &call);
void lowerAccesses(Context &context);
/// Opens the model's commands.
void startForeignProgram(Context &context);

// Types.cpp

bool isAverage(Attribute attribute);
/// Whether the expression is of an integer type.
bool isWhole(const Context &context, const Expression &expression);
bool isText(const Context &context, const Expression &expression);
bool writesFractionalTime(const Context &context);
Operand truncated(Context &context, Operand number);
/// What a parameter, savevalue or matrix of that type keeps of a value.
Operand fitted(Context &context, EntityKind kind, const Expression &specifier, Operand value);
void checkDeclared(Context &context, const Expression &ampervariable);

// References.cpp

/// The number of an entity, a stream or a block, which a name is given when first needed.
Operand lowerIdentifier(Context &context, const Expression &specifier);
/// The same for an entity of that kind, with its cell type folded in where the dialect has those.
Operand lowerEntityNumber(Context &context, EntityKind kind, const Expression &specifier);
Operand lowerEntity(Context &context, EntityKind kind, const Expression &specifier);
/// For the command that defines the entity.
Operand lowerDefinedEntity(Context &context, EntityKind kind, const ast::Word &label,
                           std::optional<CellType> type = {});
Operand lowerCell(Context &context, const Expression &parameter);
/// An attribute of the entity that `specifier` stands for, as a Value.
Operand lowerAttribute(Context &context, Attribute attribute, const Expression &specifier);
/// A block's number, checked. An undefined label is an error where transactions are `bound` to be
/// sent to it, and elsewhere a warning, since World runs such a model.
Operand lowerDestination(Context &context, const Expression &destination, bool bound = false);
Deferred deferDestination(Context &context, const Expression &destination, bool bound = false);
/// These give nothing for an omitted operand.
Deferred deferWith(Context &context, const Expression &expression,
                   Operand (*lower)(Context &, const Expression &));
Deferred deferCell(Context &context, const Expression &parameter);

/// The checks on a statement's operands that need no lowering.
class OperandChecks {
public:
  OperandChecks(Context &context, const ast::Statement &statement)
      : context(context), statement(statement) {}

  const Expression &operand(char letter) const { return statement[letter]; }
  /// Reports the operand, or the verb if the operand is omitted.
  void reject(char letter, std::string_view wanted) const;
  void require(char letter) const;
  void forbid(char letter, std::string_view why) const;
  /// The position of the operand among the keywords, from 1; or 0 if it is omitted or wrong.
  size_t keyword(char letter, std::initializer_list<std::string_view> keywords) const;
  void checkNotNegative(char letter, std::string_view what) const;
  void checkPositive(char letter, std::string_view what) const;
  /// A count that is not negative, or `otherwise` if it is omitted.
  Operand count(char letter, std::string_view what, int64_t otherwise) const;

protected:
  Context &context;
  const ast::Statement &statement;
};

/// Adds the constants of that block to Context::literals.
void findLiterals(Context &context, uint32_t block);
void lowerBlocks(Context &context);
void lowerCommands(Context &context);
void lowerMatrixDefinition(Context &context, Operand matrix, std::span<const Expression> sizes);
void lowerProcedures(Context &context);
inline bool isRandomArgument(const Expression &argument) {
  return argument.isSna(Attribute::RN) || (argument.kind == Expression::Call &&
                                           argument.text == "FRN" && argument.operands.size() == 1);
}
/// Checks a FUNCTION's points, adds them to the module, and returns their index.
int64_t lowerFunctionTable(Context &context, const ast::Statement &function);

} // namespace gpssc::sema
