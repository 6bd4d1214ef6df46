#include "gpssc/compiler/sema/Lowering.h"
#include "gpssc/compiler/sema/Mistakes.h"

namespace gpssc {
namespace {

using namespace sema;

/// Room inside a transaction for parameters whose numbers are computed.
constexpr size_t SpareCells = 8;

std::string adviceOnValue(Context &context, const std::string &name) {
  const NameId id = context.symbol(name).id;
  using enum Attribute;
  for (const Attribute attribute : {FN, V, BV, X, P, Q, S, CH})
    if (const auto mention = context.mentions.lower_bound({info(attribute).kind, id});
        mention != context.mentions.end() && mention->kind == info(attribute).kind &&
        mention->name == id)
      return fmt::format("write {}${} for the {} of that name", info(attribute).spelling, name,
                         info(info(attribute).kind).noun);
  return "define it with EQU" + context.suggest(name, [](const Symbol &s) { return s.isAssigned; });
}

void checkValuelessNames(Context &context) {
  if (context.givesCommands)
    return;
  std::set<NameId> meaningful = context.storedNames;
  for (const Mention &mention : context.mentions)
    meaningful.insert(mention.name);
  // In TEST L Line,5 the name's own number is not what is meant.
  std::set<const Expression *> besideNumbers;
  for (const ast::Statement &block : context.model.blocks)
    if (block.verb == Verb::Test && !block.isBroken && block['B'].kind == Expression::Number &&
        block['B'].number < FirstNameNumber)
      besideNumbers.insert(&block['A']);
  for (const Expression *name : context.comparedNames)
    if (besideNumbers.contains(name) || !meaningful.contains(context.symbol(name->text).id))
      context.valuelessNames.push_back(name);
  for (const Expression *name : context.valuelessNames)
    context.report(name->location, diag::NameWithoutValue, name->text,
                   adviceOnValue(context, name->text));
}

void checkHasWork(Context &context) {
  const ast::Model &model = context.model;
  if (context.diagnostics.hasErrors())
    return;
  if (model.blocks.empty() && model.commands.empty() && model.procedures.empty())
    context.report({1, 1}, diag::NoBlocks, "statements");
  const auto generates = [](const ast::Statement &s) { return s.verb == Verb::Generate; };
  const std::vector<StartInfo> &starts = context.module.info.starts;
  if (!starts.empty() && std::ranges::none_of(model.blocks, generates))
    context.report(starts.front().location, diag::NoBlocks,
                   "GENERATE block, so there is nothing to start");
}

} // namespace

ir::Module analyse(const ast::Model &model, const foreign::Program &foreign, const Sources &sources,
                   Diagnostics &diagnostics) {
  const auto lower = [](Context &context) {
    lowerProcedures(context);
    lowerBlocks(context);
    lowerCommands(context);
    lowerAccesses(context);
  };
  Numbering numbering;
  if (policiesOf(model.dialect).numbersByClass) {
    Diagnostics ignored;
    Context survey(model, foreign, sources, numbering, ignored);
    lower(survey);
    numbering.assign();
  }
  Context context(model, foreign, sources, numbering, diagnostics);
  lower(context);
  checkValuelessNames(context);
  checkHasWork(context);

  ModelInfo &info = context.module.info;
  info.files = sources.files();
  info.decimals = sources[0].sixPlaces ? 6 : 3;
  info.mentions.assign(context.mentions.begin(), context.mentions.end());
  for (size_t kind = 0; kind < EntityKindCount; ++kind)
    if (context.givesCommands || context.computedKinds.contains(static_cast<EntityKind>(kind)))
      info.computedKinds.push_back(static_cast<EntityKind>(kind));
  const size_t cells = std::ranges::count(info.mentions, EntityKind::Parameter, &Mention::kind) +
                       context.computedKinds.count(EntityKind::Parameter) * SpareCells;
  info.facts.cells = static_cast<uint16_t>(std::min<size_t>(cells, MaxCells));
  if (!diagnostics.hasErrors()) {
    checkFlow(context);
    checkUses(context);
  }
  return std::move(context.module);
}

} // namespace gpssc
