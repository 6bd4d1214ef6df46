// The blocks that choose where a transaction goes, and those that search entities.
#include "gpssc/compiler/sema/BlockLowering.h"

namespace gpssc::sema {
namespace {

/// The logical operators of GATE, SELECT and COUNT.
struct State {
  std::string_view spelling;
  Attribute attribute;
  double value;
};
constexpr State States[] = {
    {"U", Attribute::F, 1},    {"NU", Attribute::F, 0},   {"I", Attribute::FI, 1},
    {"NI", Attribute::FI, 0},  {"FV", Attribute::FV, 1},  {"FNV", Attribute::FV, 0},
    {"SE", Attribute::SE, 1},  {"SNE", Attribute::SE, 0}, {"SF", Attribute::SF, 1},
    {"SNF", Attribute::SF, 0}, {"SV", Attribute::SV, 1},  {"SNV", Attribute::SV, 0},
    {"LS", Attribute::LS, 1},  {"LR", Attribute::LS, 0},  {"M", Attribute::MB, 1},
    {"NM", Attribute::MB, 0}};

template <class Table> std::string listOf(const Table &table) {
  std::vector<std::string_view> words;
  for (const auto &row : table)
    words.push_back(row.spelling);
  return fmt::to_string(fmt::join(words, ", "));
}

/// TRANSFER ALL tries so many known blocks in line, and any more in a loop.
constexpr int64_t MostUnrolled = 64;

} // namespace

Relation BlockLowering::relation(bool allowsExtremes) {
  const ast::Word &word = statement.operatorWord;
  const auto allowed = std::span(Relations).first(std::size(Relations) - (allowsExtremes ? 0 : 2));
  const std::optional<Relation> found = findSpelling<Relation>(allowed, word.text);
  if (word && !found)
    context.report(word.location, diag::BadOperator, info(statement.verb).spelling, listOf(allowed),
                   word.text);
  return found.value_or(Relation::E);
}

BlockLowering::Query BlockLowering::query(bool isGate) {
  const ast::Word &word = statement.operatorWord;
  const auto states = std::span(States).first(std::size(States) - (isGate ? 0 : 2));
  if (const std::optional<size_t> state = findSpelling<size_t>(states, word.text))
    return {states[*state].attribute, Relation::E, states[*state].value};
  if (isGate || !findSpelling<Relation>(Relations, word.text)) {
    context.report(word.location, diag::BadOperator, info(statement.verb).spelling,
                   (isGate ? "" : listOf(Relations) + ", ") + listOf(states), word.text);
    return {Attribute::F, Relation::E, 0};
  }
  const std::optional<Attribute> attribute = findSpelling<Attribute>(Attributes, operand('E').text);
  if (operand('E').kind != Expression::Name || !attribute || attribute == Attribute::MX ||
      attribute == Attribute::RN) {
    reject('E', "an SNA class with no entity, such as Q or FR");
    return {};
  }
  return {*attribute, relation(/*allowsExtremes=*/true)};
}

Operand BlockLowering::search(Op op) {
  const auto [attribute, comparison, wanted] = query(/*isGate=*/false);
  if (!wanted && !isExtreme(comparison))
    require('D');
  checkPositive('B', "the first entity's number");
  context.computedKinds.insert(info(attribute).kind);
  const auto bound = [&, kind = info(attribute).kind](char letter) {
    const std::optional<CellType> type = operand('E').cellType;
    if (!type)
      return lowerEntityNumber(context, kind, operand(letter));
    Expression &typed = context.synthesised.emplace_back(operand(letter));
    typed.cellType = type;
    return lowerEntityNumber(context, kind, typed);
  };
  const Operand first = bound('B'), last = bound('C');
  if (!first.isRegister() && !last.isRegister() && last.as() < first.as())
    reject('C', "no less than operand B");
  const Operand reference =
      wanted || isExtreme(comparison) ? wanted.value_or(0) : lowerComparand(context, operand('D'));
  return emit(Op::FromInteger, {emit(op, {attribute, comparison, first, last, reference})});
}

void BlockLowering::lowerCount() {
  enter();
  const Operand cell = lowerCell(context, operand('A'));
  emit(Op::SetCell, {cell, search(Op::Count)});
}

void BlockLowering::lowerSelect() {
  enter();
  const Operand cell = lowerCell(context, operand('A'));
  const Operand found = search(Op::Select);
  // World leaves the parameter alone when it takes the exit.
  if (context.policies.rescans)
    emit(Op::SetCell, {cell, found});
  if (operand('F'))
    context.branch(emit(Op::Compare, {Relation::E, found, 0.0}),
                   [&] { proceed(destination('F')); });
  if (!context.policies.rescans)
    emit(Op::SetCell, {cell, found});
}

Operand BlockLowering::condition() {
  if (statement.verb == Verb::Gate) {
    const Query state = query(/*isGate=*/true);
    const Operand value =
        state.attribute == Attribute::MB
            ? emit(Op::FromTruth, {emit(Op::IsAwaited, {entity(EntityKind::Location)})})
            : lowerAttribute(context, state.attribute, operand('A'));
    return emit(Op::Compare, {Relation::E, value, state.wanted.value_or(0)});
  }
  return lowerComparison(context, relation(/*allowsExtremes=*/false), operand('A'), operand('B'));
}

void BlockLowering::lowerConditional(char exit) {
  if (operand(exit)) {
    const Operand holds = condition();
    enter();
    divertUnless(holds, exit);
    return;
  }
  const auto waitUnlessItHolds = [&] { waitUntil([&] { return condition(); }); };
  if (probed[block])
    context.branch(emit(Op::WasAdmitted, {block}), {}, waitUnlessItHolds);
  else
    waitUnlessItHolds();
  leaveGenerate();
  enter();
}

void BlockLowering::lowerTest() { lowerConditional('C'); }
void BlockLowering::lowerGate() { lowerConditional('B'); }

Deferred BlockLowering::lowerProbe() {
  const auto probe = [&](auto admits) {
    return context.defer(fmt::format("probe{}", block),
                         [&] { return emit(Op::FromTruth, {admits()}); });
  };
  switch (statement.verb) {
  case Verb::Seize:
    if (statement.mode == 'L')
      return {};
    return probe([&] { return emit(Op::CanSeize, {entity(EntityKind::Facility)}); });
  case Verb::Preempt:
    return probe([&] {
      return emit(Op::CanPreempt, {entity(EntityKind::Facility), keyword('B', {"PR"}) != 0});
    });
  case Verb::Enter:
    return probe([&] { return emit(Op::CanEnter, {entity(EntityKind::Storage), units()}); });
  case Verb::Test:
  case Verb::Gate:
    if (!operand(statement.verb == Verb::Test ? 'C' : 'B'))
      return probe([&] { return condition(); });
    [[fallthrough]];
  default: return {};
  }
}

/// TRANSFER BOTH and ALL. The transaction waits inside the block, on the retry chains of whatever
/// refused it.
void BlockLowering::transferToFirstAdmitting(bool isAll) {
  emit(Op::EnterOnce, {block});
  const Operand first = destination('B', /*bound=*/true);
  const Operand last = isAll && !operand('C') ? first : destination('C', /*bound=*/true);
  checkPositive('D', "the step");
  const Operand step = isAll && operand('D') ? lowerInteger(context, operand('D')) : 1;
  const auto goTo = [&](Operand target) {
    emit(Op::Unwatch);
    proceedAtOnce(target);
  };
  const auto attempt = [&](Operand target) {
    if (target.isRegister())
      probed.assign(probed.size(), true);
    else
      probed[target.as()] = true;
    context.branch(emit(Op::Admits, {target}), [&] { goTo(target); });
  };

  emit(Op::Watch);
  const bool isKnown = !first.isRegister() && !last.isRegister() && !step.isRegister();
  if (isAll && isKnown && last.as() < first.as())
    reject('C', "a block that does not come before operand B's");
  if (!isAll) {
    attempt(first);
    attempt(last);
  } else if (isKnown && step.as() > 0 && (last.as() - first.as()) / step.as() < MostUnrolled) {
    for (int64_t target = first.as(); target <= last.as(); target += step.as())
      attempt(target);
  } else {
    probed.assign(probed.size(), true);
    const Operand target = emit(Op::FirstAdmitting, {first, last, step});
    context.branch(emit(Op::Compare, {Relation::NE, emit(Op::FromInteger, {target}), 0.0}),
                   [&] { goTo(target); });
  }
  emit(Op::Retry, {block});
  emit(Op::Rest);
}

void BlockLowering::transferByChance() {
  const Expression &a = operand('A');
  if (a.kind == Expression::Number && (a.number < 0 || a.number > 1000))
    reject('A', "a probability from 0 to 1, or parts per thousand up to 1000");
  // Only an integer literal makes 1 mean one part in a thousand.
  const bool isOnePart = a.kind == Expression::Number && a.isInteger && a.number == 1;
  Operand chance = isOnePart ? 0.001 : lowerNumber(context, a);
  // A constant that is written in parts per thousand keeps that scale, whatever it is set to.
  const double written = context.settableValue(a).value_or(0);
  if ((written > 1 && written <= 1000) || (a.kind != Expression::Number && chance.isRegister() &&
                                           context.policies.numbersByClass && isWhole(context, a)))
    chance = emit(Op::Divide, {chance, 1000.0});
  context.branch(
      emit(Op::Chance, {context.drawSite(&statement), chance}),
      [&] { proceed(destination('C', /*bound=*/true)); },
      [&] { proceed(destination('B', /*bound=*/true)); });
}

void BlockLowering::lowerTransfer() {
  const Expression &a = operand('A');
  if (!a.isWord("ALL"))
    forbid('D', "except in ALL mode");
  if (a.isWord("BOTH") || a.isWord("ALL"))
    return transferToFirstAdmitting(a.isWord("ALL"));
  enter();
  if (!a) {
    // With a blank after its comma, the destination is operand C, and World never goes there.
    if (operand('C'))
      lowerDestination(context, operand('C'));
    proceed(destination('B', /*bound=*/true));
  } else if (a.isWord("PICK")) {
    const Operand first = destination('B', /*bound=*/true);
    proceed(emit(Op::Pick, {context.drawSite(&statement), first, destination('C', true)}));
  } else if (a.isWord("FN") || a.isWord("P")) {
    require('B');
    const Attribute source = a.isWord("P") ? Attribute::P : Attribute::FN;
    const Operand base = toNumber(context, lowerAttribute(context, source, operand('B')));
    const Operand sum =
        emit(Op::Add, {emit(Op::Math, {Builtin::Int, base}), lowerNumber(context, operand('C'))});
    proceed(emit(Op::Destination, {toInteger(context, sum)}));
  } else if (a.isWord("SBR")) {
    require('C');
    emit(Op::SetCell, {lowerCell(context, operand('C')), static_cast<double>(block)});
    proceed(destination('B', /*bound=*/true));
  } else if (a.isWord("SIM")) {
    context.branch(
        emit(Op::WasDelayed), [&] { proceed(destination('C')); },
        [&] { proceed(destination('B')); });
  } else if (operand('B') || operand('C')) {
    transferByChance();
  } else if (a.kind == Expression::Number && !a.isInteger) {
    require('B');
  } else {
    proceed(destination('A', /*bound=*/true));
  }
}

void BlockLowering::lowerLoop() {
  enter();
  const Operand cell = lowerCell(context, operand('A'));
  Operand count = toNumber(
      context, fitted(context, EntityKind::Parameter, operand('A'), emit(Op::GetCell, {cell})));
  if (context.policies.rescans)
    count = emit(Op::CheckLoop, {count});
  const Operand left = emit(Op::Subtract, {count, 1.0});
  emit(Op::SetCell, {cell, left});
  divertUnless(emit(Op::Compare, {Relation::LE, left, 0.0}), 'B');
}

void BlockLowering::lowerExecute() {
  enter();
  const Operand target = destination('A', /*bound=*/true);
  emit(Op::Execute, {target, block});
  proceedAtOnce(target);
}

} // namespace gpssc::sema
