// The frame of every transition, and the blocks that make, delay, change and destroy transactions.
#include "gpssc/compiler/sema/BlockLowering.h"

#include "gpssc/compiler/sema/Control.h"

namespace gpssc::sema {

void lowerBlocks(Context &context) {
  const std::vector<ast::Statement> &blocks = context.model.blocks;
  const auto count = static_cast<uint32_t>(blocks.size());
  std::vector<ir::Code> &transitions = context.module.transitions;
  std::vector<bool> probed(count + 2);
  transitions.resize(count + 2);
  context.hasExecute = std::ranges::count(blocks, Verb::Execute, &ast::Statement::verb);
  const auto forEach = [&](auto wanted, auto lower) {
    for (uint32_t block = 1; block <= count; ++block) {
      if (!blocks[block - 1].isBroken && wanted(blocks[block - 1].verb)) {
        context.begin(blocks[block - 1]);
        BlockLowering lowering(context, block, probed);
        lower(lowering, block);
      }
    }
  };
  const auto transition = [&](BlockLowering &lowering, uint32_t block) {
    if (probed[block])
      context.module.info.blocks[block].probe = lowering.lowerProbe();
    transitions[block] = context.write([&] { lowering.lowerTransition(); });
  };

  forEach([](Verb) { return true; },
          [&](BlockLowering &, uint32_t block) { findLiterals(context, block); });
  // A block's code depends on whether some TRANSFER probes it.
  forEach([](Verb verb) { return verb == Verb::Transfer; }, transition);
  forEach([](Verb verb) { return verb != Verb::Transfer; }, transition);
  context.defineRoutine(ModelInfo::PrimeRoutine, [&] {
    forEach([](Verb verb) { return verb == Verb::Generate; },
            [](BlockLowering &lowering, uint32_t) { lowering.scheduleArrival(/*isFirst=*/true); });
    return 0.0;
  });
  context.location = context.module.info.blocks.back().location;
  transitions[count + 1] = context.write([&] {
    returnFromExecute(context, count + 1);
    context.emit(Op::RunOffEnd);
    context.emit(Op::Rest);
  });
}

void returnFromExecute(Context &context, uint32_t block) {
  if (!context.hasExecute)
    return;
  const Operand elsewhere = context.emit(Op::EndExecute, {block});
  context.branch(
      context.emit(Op::Compare, {Relation::NE, context.emit(Op::FromInteger, {elsewhere}), 0.0}),
      [&] { context.emit(Op::GotoComputed, {elsewhere}); });
}

void BlockLowering::lowerTransition() {
  returnFromExecute(context, block);
  switch (statement.verb) {
#define BLOCK(Id, ...)                                                                             \
  case Verb::Id: lower##Id(); break;
#include "gpssc/language/Statements.def"
  default: break;
  }
  if (!context.hasEnded())
    proceed(next());
}

Operand BlockLowering::destination(char letter, bool bound) {
  if (!operand(letter))
    return next();
  // An executed block that chooses a destination sends nobody back to the EXECUTE.
  if (context.hasExecute && statement.verb != Verb::Match)
    emit(Op::EndExecute, {0});
  return lowerDestination(context, operand(letter), bound);
}

void BlockLowering::proceed(Operand target) {
  if (!context.policies.rescans)
    emit(Op::Yield, {target});
  proceedAtOnce(target);
}

void BlockLowering::proceedAtOnce(Operand target) {
  if (target.isRegister() || target.as() <= block)
    emit(Op::Progress);
  emit(target.isRegister() ? Op::GotoComputed : Op::Goto, {target});
}

void BlockLowering::divertUnless(Operand condition, char exit) {
  if (operand(exit))
    context.branch(condition, [&] { proceed(next()); }, [&] { proceed(destination(exit)); });
}

bool BlockLowering::mayBeSetFractional(char letter) const {
  const Expression *inner = &operand(letter);
  while (inner->kind == Expression::Parenthesised)
    inner = inner->operands.data();
  return context.hasWholeClock() && context.policies.clock != Policies::Clock::Whole &&
         (inner->kind == Expression::Name || context.settableValue(*inner));
}

Operand BlockLowering::time(char letter) {
  const Operand number = lowerNumber(context, operand(letter));
  if (mayBeSetFractional(letter))
    return emit(Op::CheckWholeTime, {number});
  return context.hasWholeClock() ? truncated(context, number) : number;
}

/// Operands A and B of GENERATE and ADVANCE.
Operand BlockLowering::interval() {
  const Expression &a = operand('A'), &b = operand('B');
  checkNotNegative('A', "a time");
  checkNotNegative('B', "a spread");
  if (b.kind == Expression::Number && (!a || a.kind == Expression::Number) && a.number >= 0 &&
      b.number > a.number) {
    const auto brief = [](double number) { return fmt::format("{:.12g}", number); };
    context.report(b.location, diag::SpreadTooWide, b.number, a.number, a.number, b.number,
                   brief((a.number + b.number) / 2), brief((b.number - a.number) / 2));
  }
  if (b.isSna(Attribute::FN)) {
    // Only the product is truncated.
    Operand mean = lowerNumber(context, a);
    if (mayBeSetFractional('A'))
      mean = emit(Op::CheckWholeTime, {mean});
    const Operand product = emit(Op::Multiply, {mean, toNumber(context, lowerValue(context, b))});
    return context.hasWholeClock() ? truncated(context, product) : product;
  }
  const Operand mean = time('A');
  return b ? emit(Op::Spread, {context.drawSite(&statement), mean, time('B')}) : mean;
}

/// A limit written as 0 is a placeholder, as in GENERATE 5,0,0,0,1.
static bool hasLimit(const ast::Statement &generate) {
  const Expression &limit = generate['D'];
  return limit && (limit.kind != Expression::Number || limit.number != 0);
}

void BlockLowering::scheduleArrival(bool isFirst) {
  const bool hadTransaction = std::exchange(context.frame.hasTransaction, false);
  const auto schedule = [&](Operand delay) {
    emit(Op::Generate, {block, delay, lowerInteger(context, operand('E'))});
  };
  const auto withinLimit = [&](llvm::function_ref<void()> action) {
    if (hasLimit(statement))
      context.branch(emit(Op::TakeQuota, {block, count('D', "a limit", 0)}), action);
    else
      action();
  };
  if (context.policies.rescans) {
    // The interval is drawn even if the limit then forbids the transaction.
    Operand delay = isFirst && operand('C') ? time('C') : interval();
    if (isFirst && context.hasWholeClock())
      delay = emit(Op::Add,
                   {delay, emit(Op::FromTruth, {emit(Op::Compare, {Relation::E, delay, 0.0})})});
    withinLimit([&] { schedule(delay); });
  } else {
    withinLimit([&] {
      // An offset of 0 counts as none.
      const Operand offset = isFirst ? time('C') : 0.0;
      if (offset.isRegister())
        context.branch(
            emit(Op::Compare, {Relation::NE, offset, 0.0}), [&] { schedule(offset); },
            [&] { schedule(interval()); });
      else
        schedule(offset.number() != 0 ? offset : interval());
    });
  }
  context.frame.hasTransaction = hadTransaction;
}

void BlockLowering::lowerGenerate() {
  if (!operand('A') && !hasLimit(statement))
    reject('A', "the mean time between arrivals, unless operand D limits their number");
  checkNotNegative('C', "a time");
  emit(Op::Arrive);
  enter();
  if (block == context.model.blocks.size() ||
      !BlockLowering(context, next(), probed).holdsBackArrivals())
    scheduleArrival(/*isFirst=*/false);
}

bool BlockLowering::holdsBackArrivals() const {
  if (!context.policies.rescans || block == 1 || statement.isBroken)
    return false;
  const ast::Statement &previous = context.model.blocks[block - 2];
  const Verb verb = statement.verb;
  return previous.verb == Verb::Generate && !previous.isBroken &&
         ((verb == Verb::Seize && !statement.mode) || verb == Verb::Preempt ||
          verb == Verb::Enter || (verb == Verb::Test && !operand('C')) ||
          (verb == Verb::Gate && !operand('B')));
}

void BlockLowering::leaveGenerate() {
  if (!holdsBackArrivals())
    return;
  const Located located(context, context.model.blocks[block - 2].location);
  context.branch(emit(Op::IsIn, {block - 1}), [&] {
    BlockLowering(context, block - 1, probed).scheduleArrival(/*isFirst=*/false);
  });
}

void BlockLowering::waitUntil(llvm::function_ref<Operand()> holds) {
  emit(Op::Watch);
  context.branch(
      holds(), [&] { emit(Op::Unwatch); },
      [&] {
        emit(Op::Retry, {block});
        emit(Op::Rest);
      });
}

void BlockLowering::lowerBlet() {
  enter();
  lowerLet(context, statement);
}

void BlockLowering::lowerBputpic() {
  enter();
  lowerPicture(context, statement);
}

void BlockLowering::lowerBgetlist() {
  enter();
  Expression exit{Expression::Name, statement.exit.location};
  exit.text = statement.exit.text;
  lowerList(context, statement, [&] { proceed(lowerDestination(context, exit, /*bound=*/true)); });
}

void BlockLowering::lowerAdvance() {
  const Operand delay = interval();
  if (!context.policies.rescans)
    emit(Op::AdmitDelay, {block, delay});
  enter();
  emit(Op::Advance, {next(), delay});
}

void BlockLowering::lowerTerminate() {
  enter();
  emit(Op::Terminate, {count('A', "the termination count's decrement", 0)});
  emit(Op::Rest);
}

Operand BlockLowering::updated(llvm::function_ref<Operand()> old, Operand value) {
  if (!statement.sign)
    return value;
  const Operand change = toNumber(context, value);
  return emit(statement.sign == '+' ? Op::Add : Op::Subtract, {toNumber(context, old()), change});
}

Operand BlockLowering::storedValue(char letter) {
  return (statement.sign || (context.hasWholeClock() && operand(letter).isSna(Attribute::FN))
              ? lowerNumber
              : lowerValue)(context, operand(letter));
}

void BlockLowering::lowerAssign() {
  enter();
  const Operand cell = lowerCell(context, operand('A'));
  Operand value = storedValue('B');
  if (operand('C')) {
    const Operand base = toNumber(context, value);
    value = emit(Op::Multiply,
                 {base, toNumber(context, lowerAttribute(context, Attribute::FN, operand('C')))});
  }
  const auto old = [&] {
    return fitted(context, EntityKind::Parameter, operand('A'), emit(Op::GetCellOrZero, {cell}));
  };
  emit(Op::SetCell, {cell, updated(old, value)});
}

void BlockLowering::lowerIndex() {
  enter();
  const Operand base = toNumber(context, lowerAttribute(context, Attribute::P, operand('A')));
  const Operand sum = emit(Op::Add, {base, lowerNumber(context, operand('B'))});
  Expression first{Expression::Number, statement.location, 1};
  first.cellType = operand('A').cellType;
  emit(Op::SetCell, {lowerCell(context, first), sum});
}

void BlockLowering::lowerMark() {
  enter();
  if (operand('A'))
    emit(Op::SetCell, {lowerCell(context, operand('A')), emit(Op::ReadAtomic, {Attribute::AC1})});
  else
    emit(Op::Mark);
}

void BlockLowering::lowerPlus() {
  enter();
  if (!operand('B'))
    return lowerForEffect(context, operand('A'));
  const Operand value = lowerValue(context, operand('A'));
  emit(Op::SetCell, {lowerCell(context, operand('B')), value});
}

void BlockLowering::lowerPriority() {
  enter();
  emit(Op::SetPriority, {lowerInteger(context, operand('A'))});
  if (keyword('B', {"BU", "BUFFER"})) {
    emit(Op::Buffer, {next()});
    emit(Op::Rest);
  }
}

void BlockLowering::lowerBuffer() {
  enter();
  emit(Op::Buffer, {next()});
  emit(Op::Rest);
}

void BlockLowering::lowerTrace() {
  enter();
  emit(Op::SetTrace, {statement.verb == Verb::Trace});
}
void BlockLowering::lowerUntrace() { lowerTrace(); }

void BlockLowering::lowerSplit() {
  enter();
  const Operand copies = count('A', "the number of copies", 0);
  const Operand serial = operand('C') ? lowerCell(context, operand('C')) : -1;
  const Deferred target =
      operand('B') ? deferDestination(context, operand('B'), /*bound=*/true) : Deferred{next()};
  emit(Op::Split, {copies, target, serial});
}

void BlockLowering::lowerAdopt() {
  checkPositive('A', "an assembly set's number");
  enter();
  emit(Op::Adopt, {lowerInteger(context, operand('A'))});
}

void BlockLowering::lowerAssemble() {
  checkPositive('A', "the number of transactions to wait for");
  enter();
  emit(statement.verb == Verb::Assemble ? Op::Assemble : Op::Gather,
       {next(), deferWith(context, operand('A'), lowerNumber)});
}
void BlockLowering::lowerGather() { lowerAssemble(); }

void BlockLowering::lowerMatch() {
  enter();
  const Operand conjugate = destination('A', /*bound=*/true);
  if (!conjugate.isRegister() && context.module.info.blocks[conjugate.as()].verb != Verb::Match)
    reject('A', "a MATCH block");
  emit(Op::Match, {next(), conjugate});
}

void BlockLowering::lowerDisplace() {
  enter();
  const Operand found = emit(Op::Displace, {lowerInteger(context, operand('A')),
                                            deferDestination(context, operand('B')),
                                            deferCell(context, operand('C'))});
  emit(Op::FollowRedirection);
  divertUnless(found, 'D');
}

void BlockLowering::lowerIntegration() {
  const Expression &name = operand('A');
  const auto integratesIt = [&](const ast::Statement &command) {
    return command.verb == Verb::Integrate && name.isWord(command.label.text);
  };
  if (std::ranges::none_of(context.model.commands, integratesIt))
    reject('A', "the label of an INTEGRATE command");
  enter();
  emit(Op::SetIntegration, {context.symbol(name.text).id, keyword('B', {"ON", "OFF"}) != 2});
}

} // namespace gpssc::sema
