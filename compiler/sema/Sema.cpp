#include "gpssc/compiler/sema/Lowering.h"

namespace gpssc {
namespace {

using namespace sema;

/// Room inside a transaction for parameters whose numbers are computed.
constexpr size_t SpareCells = 8;

void checkComparedNames(Context &context) {
  std::set<NameId> meaningful = context.storedNames;
  for (const Mention &mention : context.mentions)
    meaningful.insert(mention.name);
  for (const Expression *name : context.comparedNames)
    if (!meaningful.contains(context.symbol(name->text).id))
      warnOfNoValue(context, *name);
}

void checkHasWork(Context &context) {
  const ast::Model &model = context.model;
  if (context.diagnostics.hasErrors())
    return;
  if (model.blocks.empty() && model.commands.empty() && model.procedures.empty())
    context.report({1, 1}, diag::NoBlocks, "statements");
  const auto generates = [](const ast::Statement &s) { return s.verb == Verb::Generate; };
  if (!context.module.info.starts.empty() && std::ranges::none_of(model.blocks, generates))
    context.report(context.module.info.starts.front().location, diag::NoBlocks,
                   "GENERATE block, so there is nothing to start");
}

} // namespace

ir::Module analyse(const ast::Model &model, const Sources &sources, Diagnostics &diagnostics) {
  Context context(model, diagnostics);
  lowerProcedures(context);
  lowerBlocks(context);
  lowerCommands(context);
  checkComparedNames(context);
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
  return std::move(context.module);
}

} // namespace gpssc
