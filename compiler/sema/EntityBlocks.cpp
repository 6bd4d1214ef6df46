// The blocks that act on an entity or a data stream.
#include "gpssc/compiler/sema/BlockLowering.h"

namespace gpssc::sema {

using Kind = EntityKind;

Operand BlockLowering::units() { return count('B', "the number of units", 1); }

void BlockLowering::lowerSeize() {
  const Operand facility = entity(Kind::Facility);
  if (holdsBackArrivals()) {
    waitUntil([&] { return emit(Op::CanSeize, {facility}); });
    leaveGenerate();
  }
  if (statement.mode == 'Q')
    emit(Op::SeizeQueued, {facility, block, entity(Kind::Queue)});
  else
    emit(statement.mode == 'L' ? Op::SeizeIfFree : Op::Seize, {facility, block});
}

void BlockLowering::lowerPreempt() {
  const bool removes = keyword('E', {"RE"});
  if (removes && !operand('C'))
    reject('C', "the block that the removed owner goes to, since operand E is RE");
  const Operand facility = entity(Kind::Facility), byPriority = keyword('B', {"PR"}) != 0;
  if (context.policies.rescans) {
    waitUntil([&] { return emit(Op::CanPreempt, {facility, byPriority}); });
    leaveGenerate();
  }
  emit(Op::Preempt, {facility, block, byPriority, deferDestination(context, operand('C')),
                     deferCell(context, operand('D')), removes});
}

void BlockLowering::lowerRelease() {
  enter();
  emit(Op::Release, {entity(Kind::Facility)});
}
void BlockLowering::lowerReturn() { lowerRelease(); }

void BlockLowering::lowerFavail() {
  enter();
  emit(Op::EnableFacility, {entity(Kind::Facility)});
}

void BlockLowering::lowerFunavail() {
  const auto fate = [&](char letter) { return static_cast<Fate>(keyword(letter, {"CO", "RE"})); };
  const auto target = [&](char letter) { return deferDestination(context, operand(letter)); };
  if (fate('B') == Fate::Remove && !operand('C'))
    reject('C', "the block that the removed owner goes to, since operand B is RE");
  if ((fate('G') == Fate::Remove) != static_cast<bool>(operand('H')))
    reject('H', "a block if operand G is RE, and left out otherwise");
  enter();
  emit(Op::DisableFacility,
       {entity(Kind::Facility), fate('B'), target('C'), deferCell(context, operand('D')), fate('E'),
        target('F'), fate('G'), target('H')});
  emit(Op::FollowRedirection);
}

void BlockLowering::lowerEnter() {
  const Operand storage = entity(Kind::Storage), wanted = units();
  if (holdsBackArrivals()) {
    waitUntil([&] { return emit(Op::CanEnter, {storage, wanted}); });
    leaveGenerate();
  }
  emit(Op::EnterStorage, {storage, block, wanted});
}

void BlockLowering::lowerLeave() {
  enter();
  emit(Op::LeaveStorage, {entity(Kind::Storage), units()});
}

void BlockLowering::lowerSavail() {
  enter();
  emit(Op::SetStorageOpen, {entity(Kind::Storage), statement.verb == Verb::Savail});
}
void BlockLowering::lowerSunavail() { lowerSavail(); }

void BlockLowering::lowerQueue() {
  enter();
  emit(statement.verb == Verb::Queue ? Op::JoinQueue : Op::DepartQueue,
       {entity(Kind::Queue), units()});
}
void BlockLowering::lowerDepart() { lowerQueue(); }

void BlockLowering::lowerTabulate() {
  enter();
  emit(Op::Tabulate, {entity(Kind::Table), count('B', "the weight", 1)});
}

void BlockLowering::lowerSavevalue() {
  enter();
  const Operand savevalue = entity(Kind::Savevalue);
  const auto old = [&] { return emit(Op::GetSavevalue, {savevalue}); };
  emit(Op::SetSavevalue,
       {savevalue, fitted(context, Kind::Savevalue, operand('A'), updated(old, storedValue('B')))});
}

void BlockLowering::lowerMsavevalue() {
  enter();
  const Operand matrix = entity(Kind::Matrix);
  const Operand offset =
      lowerMatrixOffset(context, matrix, std::span(statement.operands).subspan(1, 2),
                        /*needsAllIndices=*/false);
  const auto old = [&] { return emit(Op::GetElement, {matrix, offset}); };
  emit(Op::SetElement,
       {matrix, offset,
        fitted(context, Kind::Matrix, operand('A'), updated(old, storedValue('D')))});
}

void BlockLowering::lowerLogic() {
  const ast::Word &mode = statement.operatorWord;
  if (mode.text != "S" && mode.text != "R" && mode.text != "I")
    context.report(mode.location, diag::BadOperator, "LOGIC", "S, R, I", mode.text);
  enter();
  const Operand logicSwitch = entity(Kind::Switch);
  const Operand set =
      mode.text == "I"
          ? emit(Op::Compare, {Relation::E, emit(Op::Read, {Attribute::LS, logicSwitch}), 0.0})
          : mode.text == "S";
  emit(Op::SetSwitch, {logicSwitch, set});
}

/// A number for each key that cannot change while a transaction is linked: PR, or a parameter that
/// is always the same one. Any other gets 0.
static int64_t identifyKey(Context &context, const Expression &key) {
  if (key.isSna(Attribute::PR))
    return -1;
  if (!key.isSna(Attribute::P))
    return 0;
  const Expression &which = key.operands[0];
  const CellType type = context.cellType(Kind::Parameter, which);
  if (which.kind == Expression::Number)
    return withCellType(truncate(which.number), type);
  if (which.kind == Expression::Name && !context.symbol(which.text).isAssigned)
    return -withCellType(static_cast<int64_t>(context.symbol(which.text).id), type);
  return 0;
}

void BlockLowering::lowerLink() {
  const Expression &key = operand('B');
  LinkOrder order = key.isSna(Attribute::P) ? LinkOrder::Ascending : LinkOrder::Descending;
  if (key.isWord("FIFO") || key.isWord("LIFO"))
    order = key.isWord("FIFO") ? LinkOrder::Fifo : LinkOrder::Lifo;
  enter();
  const Operand chain = entity(Kind::UserChain);
  if (operand('C'))
    context.branch(emit(Op::BypassChain, {chain}),
                   [&] { proceed(destination('C', /*bound=*/true)); });
  emit(Op::Link, {chain, order,
                  order >= LinkOrder::Ascending ? deferWith(context, key, lowerNumber) : Deferred(),
                  identifyKey(context, key)});
  emit(Op::Rest);
}

/// -1 stands for ALL.
Operand BlockLowering::limit(char letter) {
  if (!operand(letter) || operand(letter).isWord("ALL"))
    return -1;
  return emit(Op::Limit, {count(letter, "a limit", 0)});
}

/// PR, or else the parameter that the operand names.
Deferred BlockLowering::memberAttribute(char letter) {
  const Expression &attribute = operand(letter);
  if (!attribute || attribute.isSna(Attribute::PR))
    return deferWith(context, attribute, lowerValue);
  return context.defer(fmt::format("line{}", statement.location.line),
                       [&] { return lowerAttribute(context, Attribute::P, attribute); });
}

void BlockLowering::lowerUnlink() {
  const Expression &selector = operand('D');
  const bool fromBack = selector.isWord("BACK"), isBoolean = selector.isSna(Attribute::BV);
  Deferred test, reference;
  if (!selector || fromBack || isBoolean) {
    forbid('E', "unless operand D is a parameter");
    if (statement.operatorWord)
      reject('D', "a parameter, since there is an operator");
    if (isBoolean)
      std::tie(test, reference) = std::pair(deferWith(context, selector, lowerValue), Deferred{1});
  } else {
    test = memberAttribute('D');
    reference = operand('E') ? deferWith(context, operand('E'), lowerComparand) : test;
  }
  enter();
  divertUnless(
      emit(Op::Unlink, {entity(Kind::UserChain), deferDestination(context, operand('B'), true),
                        limit('C'), fromBack, relation(/*allowsExtremes=*/false), test, reference}),
      'F');
}

/// What a group's members are compared with.
Deferred BlockLowering::memberReference(char attribute, char reference) {
  if (statement.operatorWord || operand(reference))
    require(attribute);
  if (isExtreme(relation(/*allowsExtremes=*/true)))
    forbid(reference, "with MIN and MAX");
  else if (operand(attribute) && statement.verb != Verb::Scan)
    require(reference);
  return deferWith(context, operand(reference), lowerComparand);
}

void BlockLowering::lowerJoin() {
  enter();
  if (operand('B'))
    emit(Op::AddNumber, {entity(Kind::NumberGroup), lowerComparand(context, operand('B'))});
  else
    emit(Op::JoinGroup, {entity(Kind::Group)});
}

void BlockLowering::lowerExamine() {
  enter();
  divertUnless(operand('B') ? emit(Op::HasNumber, {entity(Kind::NumberGroup),
                                                   lowerComparand(context, operand('B'))})
                            : emit(Op::InGroup, {entity(Kind::Group)}),
               'C');
}

void BlockLowering::lowerRemove() {
  enter();
  Operand removed;
  if (operand('C')) {
    for (const char letter : {'B', 'D', 'E'})
      forbid(letter, "when operand C gives a number to remove");
    removed =
        emit(Op::RemoveNumber, {entity(Kind::NumberGroup), lowerComparand(context, operand('C'))});
  } else if (operand('B') || operand('D') || operand('E') || statement.operatorWord) {
    removed =
        emit(Op::RemoveMembers, {entity(Kind::Group), limit('B'), relation(/*allowsExtremes=*/true),
                                 memberAttribute('D'), memberReference('D', 'E')});
  } else {
    removed = emit(Op::LeaveGroup, {entity(Kind::Group)});
  }
  divertUnless(removed, 'F');
}

void BlockLowering::lowerAlter() {
  enter();
  const Deferred cell =
      operand('C').isSna(Attribute::PR) ? Deferred() : deferCell(context, operand('C'));
  divertUnless(
      emit(Op::AlterMembers, {entity(Kind::Group), limit('B'), relation(/*allowsExtremes=*/true),
                              memberAttribute('E'), memberReference('E', 'F'), cell,
                              deferWith(context, operand('D'), lowerValue)}),
      'G');
}

void BlockLowering::lowerScan() {
  if (operand('D') || operand('E')) {
    require('D');
    require('E');
  }
  enter();
  divertUnless(emit(Op::ScanMembers, {entity(Kind::Group), relation(/*allowsExtremes=*/true),
                                      memberAttribute('B'), memberReference('B', 'C'),
                                      memberAttribute('D'), deferCell(context, operand('E'))}),
               'F');
}

Operand BlockLowering::dataStream() {
  checkPositive('B', "a data stream's number");
  return operand('B') ? lowerNumber(context, operand('B')) : 1.0;
}

Operand BlockLowering::library(Builtin procedure, Operand first, Operand second) {
  return emit(Op::Library, {procedure, first, second, 0.0});
}

void BlockLowering::divertOnStreamError(Operand code) {
  divertUnless(emit(Op::Compare, {Relation::E, toNumber(context, code), 0.0}), 'C');
}

void BlockLowering::lowerOpen() {
  enter();
  const Operand stream = dataStream();
  divertOnStreamError(library(Builtin::Open, stream, lowerValue(context, operand('A'))));
}

void BlockLowering::lowerClose() {
  enter();
  const Operand code = library(Builtin::Close, dataStream());
  if (operand('A'))
    emit(Op::SetCell, {lowerCell(context, operand('A')), code});
  divertOnStreamError(code);
}

void BlockLowering::lowerRead() {
  enter();
  const Operand stream = dataStream();
  context.branch(
      emit(Op::HasLine, {stream}),
      [&] {
        emit(Op::SetCell, {lowerCell(context, operand('A')), library(Builtin::Read, stream)});
      },
      [&] { proceed(destination('C')); });
}

void BlockLowering::lowerWrite() {
  enter();
  const Operand stream = dataStream(), line = lowerValue(context, operand('A'));
  const bool replaces = keyword('D', {"ON", "OFF"}) == 2;
  divertOnStreamError(replaces ? emit(Op::ReplaceLine, {stream, line})
                               : library(Builtin::Write, stream, line));
}

void BlockLowering::lowerSeek() {
  enter();
  const Operand stream = dataStream();
  library(Builtin::Seek, stream, lowerNumber(context, operand('A')));
}

} // namespace gpssc::sema
