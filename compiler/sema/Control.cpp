// GPSS/H's control language: ampervariables, LET, DO, IF, GOTO, PUTPIC and GETLIST. An
// ampervariable is a name with a value, and an array of them is a matrix with one dimension.
#include "gpssc/compiler/sema/Control.h"

#include <llvm/ADT/STLExtras.h>

namespace gpssc::sema {
namespace {

using ast::Statement;

bool isEquation(const Expression &expression) {
  return expression.kind == Expression::Operation && expression.op == ast::Operator::Equal;
}

Operand settable(Context &context, const Expression &variable, Operand value) {
  const bool isInteger = variable.text.starts_with('&') && isWhole(context, variable);
  const auto type = isInteger ? std::optional(CellType::Fullword) : std::nullopt;
  return context.emit(Op::Setting, {context.setting(SettingInfo::Equ, variable.text, type), value});
}

void store(Context &context, const Expression &target, Operand value) {
  const Located located(context, target.location);
  if (target.text.starts_with('&')) {
    checkDeclared(context, target);
    if (!isText(context, target))
      value = toNumber(context, value);
    if (isWhole(context, target))
      value = truncated(context, value);
  } else if (target.kind == Expression::Sna && hasCellTypes(info(target.attribute).kind)) {
    value = fitted(context, info(target.attribute).kind, target.operands[0], value);
  }

  if (target.kind == Expression::Element || target.isSna(Attribute::MX)) {
    const auto [matrix, offset] = lowerElement(context, target);
    context.emit(Op::SetElement, {matrix, offset, value});
  } else if (target.text.starts_with('&')) {
    context.emit(Op::NameSet, {context.symbol(target.text).id, value});
  } else if (target.isSna(Attribute::X)) {
    context.emit(Op::SetSavevalue,
                 {lowerEntity(context, EntityKind::Savevalue, target.operands[0]), value});
  } else if (target.isSna(Attribute::P)) {
    context.emit(Op::SetCell, {lowerCell(context, target.operands[0]), value});
  } else {
    context.report(target.location, diag::Expected,
                   "an ampervariable, a parameter, a savevalue or a matrix element to assign to",
                   "something else");
  }
}

/// The path that FILEDEF gives the statement's file, or else its name. Empty for the listing.
Operand filePath(Context &context, const Statement &statement) {
  std::string path = statement.file.text;
  const auto [first, last] = context.definitions.equal_range(path);
  for (auto entry = first; entry != last; ++entry)
    if (entry->second->verb == Verb::Filedef && !entry->second->isBroken)
      path = (*entry->second)['A'].text;
  if (llvm::is_contained({"SYSPRINT", "SCREEN", "SERCOM"}, path))
    path.clear();
  return context.emit(Op::Text, {context.text(path)});
}

/// Counts `index` from its first value to `last`. The body comes between begin and end.
Loop beginLoop(Context &context, const Expression &first, const Expression &last,
               const Expression &step) {
  if (!isEquation(first) || !first.operands[0].text.starts_with('&'))
    context.report(first.location, diag::Expected, "an index and its first value, as in &I=1",
                   "something else");
  else
    store(context, first.operands[0], lowerNumber(context, first.operands[1]));
  Loop loop{isEquation(first) ? &first.operands[0] : nullptr, &step, context.newLabel()};
  context.continueAt(loop.top);
  const Operand end = lowerNumber(context, last);
  const Operand left =
      context.emit(Op::Subtract, {end, loop.index ? lowerNumber(context, *loop.index) : 0.0});
  const Operand ahead =
      step ? context.emit(Op::Multiply, {left, lowerNumber(context, step)}) : left;
  const ir::Label body = context.newLabel();
  loop.exit = context.newLabel();
  context.emit(Op::Branch,
               {context.emit(Op::Compare, {Relation::GE, ahead, 0.0}), body, loop.exit});
  context.startAt(body);
  return loop;
}

void endLoop(Context &context, const Loop &loop) {
  if (loop.index) {
    const Operand index = lowerNumber(context, *loop.index);
    store(context, *loop.index,
          context.emit(Op::Add, {index, *loop.step ? lowerNumber(context, *loop.step) : 1.0}));
  }
  context.emit(Op::Progress);
  context.emit(Op::Jump, {loop.top});
  context.startAt(loop.exit);
}

void readItems(Context &context, const Statement &statement, std::span<const Expression> items,
               llvm::function_ref<void()> atEnd) {
  for (const Expression &item : items) {
    if (item.kind == Expression::Call && item.text.empty()) {
      static const Expression omitted;
      const std::span<const Expression> parts = item.operands;
      const size_t index = std::ranges::find_if(parts, isEquation) - parts.begin();
      if (index + 2 > parts.size()) {
        readItems(context, statement, parts, atEnd);
        continue;
      }
      const Loop loop = beginLoop(context, parts[index], parts[index + 1],
                                  index + 2 < parts.size() ? parts[index + 2] : omitted);
      readItems(context, statement, parts.first(index), atEnd);
      endLoop(context, loop);
      continue;
    }
    if (statement.exit)
      context.branch(context.emit(Op::HasItem, {filePath(context, statement)}), {}, atEnd);
    store(context, item,
          context.emit(Op::GetItem, {filePath(context, statement), isText(context, item)}));
  }
}

} // namespace

void checkDeclared(Context &context, const Expression &ampervariable) {
  if (!context.ampervariables.contains(ampervariable.text))
    context.report(ampervariable.location, diag::Undeclared, ampervariable.text);
  else if (context.symbol(ampervariable.text).defines.empty() ==
           (ampervariable.kind == Expression::Element))
    context.report(ampervariable.location, diag::Expected,
                   ampervariable.kind == Expression::Element
                       ? "no index after an ampervariable that is not an array"
                       : "an index in parentheses after an array",
                   ampervariable.text);
}

void lowerLet(Context &context, const Statement &statement) {
  const Expression &assignment = statement['A'];
  if (!isEquation(assignment))
    return OperandChecks(context, statement)
        .reject('A', "an assignment with no blanks, such as &I=&I+1");
  const Expression &target = assignment.operands[0];
  Operand value = lowerValue(context, assignment.operands[1]);
  // --set pins what the control statements give, but leaves the blocks free to count.
  if (statement.verb == Verb::Let && target.kind == Expression::Name)
    value = settable(context, target, value);
  store(context, target, value);
}

void lowerPicture(Context &context, const Statement &statement) {
  std::vector<Operand> values;
  values.reserve(statement.operands.size());
  for (const Expression &item : statement.operands)
    values.push_back(lowerValue(context, item));
  auto value = values.begin();
  const auto text = [&](std::string_view literal) {
    return context.emit(Op::Text, {context.text(std::string(literal))});
  };
  for (std::string_view picture : statement.picture) {
    const auto takeWhile = [&](bool stars) {
      const std::string_view run =
          picture.substr(0, stars ? picture.find_first_not_of('*') : picture.find('*'));
      picture.remove_prefix(run.size());
      return run;
    };
    // Stars for which no item is left stay as they are.
    const auto takeLiteral = [&] {
      return text(value == values.end() ? std::exchange(picture, {}) : takeWhile(false));
    };
    Operand line = takeLiteral();
    while (!picture.empty()) {
      size_t width = takeWhile(true).size(), decimals = 0;
      if (picture.starts_with(".*")) {
        picture.remove_prefix(1);
        width += 1 + (decimals = takeWhile(true).size());
      }
      line = context.emit(Op::FillField, {line, *value++, width, decimals});
      line = context.emit(Op::Library, {Builtin::Catenate, line, takeLiteral(), 0.0});
    }
    context.emit(Op::PutLine, {filePath(context, statement), line});
  }
  if (value != values.end())
    context.report(statement.operands[value - values.begin()].location, diag::NoFieldLeft);
}

void lowerList(Context &context, const Statement &statement, llvm::function_ref<void()> atEnd) {
  if (!statement.file)
    context.report(statement.location, diag::NotBuilt, "reading from the keyboard, with no FILE=,");
  readItems(context, statement, statement.operands, atEnd);
  context.emit(Op::EndList, {filePath(context, statement)});
}

ControlLowering::ControlLowering(Context &context) : context(context) {
  for (const Statement &command : context.model.commands) {
    if (command.label && command.verb > Verb::Blet &&
        info(command.verb).label == Presence::Optional)
      labels.emplace(command.label.text, context.newLabel());
    if (command.isBroken ||
        !llvm::is_contained({Verb::Integer, Verb::Real, Verb::Char}, command.verb))
      continue;
    context.begin(command);
    for (const Expression &variable : command.operands)
      declare(variable, command.verb == Verb::Char);
  }
}

void ControlLowering::declare(const Expression &variable, bool isText) {
  if (!variable.text.starts_with('&'))
    return context.report(variable ? variable.location : context.location, diag::Expected,
                          "an ampervariable, such as &I or &A(10)", "something else");
  const Operand initial = isText ? context.emit(Op::Text, {context.text("")}) : 0.0;
  if (variable.kind == Expression::Element) {
    const Operand array = lowerDefinedEntity(context, EntityKind::Matrix,
                                             {variable.text, variable.location}, CellType::Byte);
    lowerMatrixDefinition(
        context, array,
        std::span(variable.operands).first(std::min<size_t>(variable.operands.size(), 1)));
    context.emit(Op::FillMatrix, {array, initial});
  } else {
    store(context, variable, isText ? initial : settable(context, variable, initial));
  }
}

void ControlLowering::jumpTo(const std::string &label, SourceLocation location) {
  const auto target = labels.find(label);
  if (target == labels.end())
    return context.report(location, diag::UndefinedControlLabel, label);
  context.emit(Op::Progress);
  context.emit(Op::Jump, {target->second});
}

ControlLowering::Construct *ControlLowering::innermost(const Statement &statement, Verb opener) {
  if (!open.empty() && open.back().statement->verb == opener)
    return &open.back();
  context.report(statement.location, diag::Unclosed, info(statement.verb).spelling,
                 info(opener).spelling);
  return nullptr;
}

void ControlLowering::beginArm(Construct &choice, const Statement &statement) {
  const ir::Label arm = context.newLabel();
  choice.otherwise = context.newLabel();
  const bool isConditional = statement.verb != Verb::Else && !statement.isBroken;
  context.emit(Op::Branch,
               {isConditional ? lowerTruth(context, statement['A']) : true, arm, choice.otherwise});
  context.startAt(arm);
}

void ControlLowering::lower(const Statement &statement) {
  if (const auto label = labels.find(statement.label.text);
      label != labels.end() && statement.verb > Verb::Blet &&
      info(statement.verb).label == Presence::Optional) {
    if (placed.insert(label->first).second)
      context.continueAt(label->second);
    else
      context.report(statement.label.location, diag::DuplicateControlLabel, label->first);
  }
  // A broken DO or IF still opens a construct, so that its end is not blamed too.
  if (statement.isBroken && !llvm::is_contained({Verb::Do, Verb::If, Verb::Elseif}, statement.verb))
    return;
  switch (statement.verb) {
  case Verb::Let: return lowerLet(context, statement);
  case Verb::Putpic: return lowerPicture(context, statement);
  case Verb::Getlist:
    return lowerList(context, statement,
                     [&] { jumpTo(statement.exit.text, statement.exit.location); });
  case Verb::Goto: return jumpTo(statement['A'].text, statement['A'].location);
  case Verb::Do:
    open.push_back(
        {&statement, statement.isBroken
                         ? Loop{nullptr, nullptr, context.newLabel(), context.newLabel()}
                         : beginLoop(context, statement['A'], statement['B'], statement['C'])});
    return;
  case Verb::Enddo:
    if (const Construct *loop = innermost(statement, Verb::Do)) {
      endLoop(context, loop->loop);
      open.pop_back();
    }
    return;
  case Verb::If:
    return beginArm(open.emplace_back(Construct{&statement, {}, context.newLabel()}), statement);
  case Verb::Elseif:
  case Verb::Else:
  case Verb::Endif:
    if (Construct *choice = innermost(statement, Verb::If)) {
      context.emit(Op::Jump, {choice->end});
      context.startAt(choice->otherwise);
      if (statement.verb != Verb::Endif)
        return beginArm(*choice, statement);
      context.continueAt(choice->end);
      open.pop_back();
    }
    return;
  default: return;
  }
}

void ControlLowering::finish() {
  for (const Construct &construct : open) {
    const std::string_view verb = info(construct.statement->verb).spelling;
    context.report(construct.statement->location, diag::Unclosed, verb, fmt::format("END{}", verb));
  }
}

} // namespace gpssc::sema
