#include "gpssc/runtime/report/Chains.h"

#include "gpssc/runtime/core/Lookup.h"
#include "gpssc/runtime/core/Moves.h"
#include "gpssc/runtime/report/Report.h"
#include "gpssc/runtime/report/Wording.h"

#include <fmt/format.h>
#include <ranges>

namespace gpssc::rt {
namespace {

std::string titleOf(const Simulation &sim, const ChainId &chain) {
  const auto owned = [&](std::string_view kind) {
    return fmt::format("{} chain of {}", kind,
                       chain.entity
                           ? nounAndName(sim, *chain.entity)
                           : fmt::format("the block at line {}",
                                         sim.model.info.blocks[chain.block].location.line));
  };
  switch (chain.kind) {
  case ChainId::Current: return "Current events chain";
  case ChainId::Future: return "Future events chain";
  case ChainId::Delay: return owned("Delay");
  case ChainId::Pending: return owned("Pending");
  case ChainId::Interrupt: return owned("Interrupt");
  case ChainId::User: return "User chain " + label(sim, *chain.entity);
  case ChainId::Retry:
  case ChainId::BlockRetry: return owned("Retry");
  case ChainId::ClockRetry: return "Retry chain of the clock";
  case ChainId::NameRetry: return "Retry chain of the ampervariables";
  case ChainId::Matching: return owned("Matching");
  }
  __builtin_unreachable();
}

} // namespace

void forEachChainMember(const Simulation &sim,
                        const std::function<void(const ChainId &, const Transaction &)> &visit) {
  const auto walk = [&](const ChainId &id, const Chain &chain) {
    for (const Transaction *x = chain.first(); x; x = x->link)
      visit(id, *x);
  };
  const auto walkRing = [&](const ChainId &id, const RetryChain &chain) {
    const RetryLink *link = chain.first;
    for (uint32_t i = 0; i < chain.size; ++i, link = link->next)
      visit(id, *link->transaction);
  };
  const auto walkRange = [&](const ChainId &id, const auto &members) {
    for (const Transaction *x : members)
      visit(id, *x);
  };

  walk({ChainId::Current}, sim.currentEvents);
  walkRange({ChainId::Future}, futureEvents(sim));
  for (size_t kind = 0; kind < EntityKindCount; ++kind) {
    for (const Entity *entity : sortedEntities(sim, static_cast<EntityKind>(kind))) {
      if (entity->kind == EntityKind::Facility) {
        const auto &facility = static_cast<const Facility &>(*entity);
        if (facility.contention) {
          walkRange({ChainId::Pending, entity}, facility.contention->pending);
          walkRange({ChainId::Interrupt, entity},
                    std::views::reverse(facility.contention->interrupted));
        }
        walk({ChainId::Delay, entity}, facility.delay);
      } else if (entity->kind == EntityKind::Storage) {
        walk({ChainId::Delay, entity}, static_cast<const Storage *>(entity)->delay);
      } else if (entity->kind == EntityKind::UserChain) {
        if (const auto &members = static_cast<const UserChain *>(entity)->members)
          walkRange({ChainId::User, entity}, *members);
      }
      walkRing({ChainId::Retry, entity}, entity->retry);
    }
  }
  for (uint32_t block = 1; block <= sim.model.info.blockCount(); ++block) {
    walkRing({ChainId::BlockRetry, nullptr, block}, sim.blocks[block].retry);
    if (!sim.blocks[block].parties)
      continue;
    std::map<uint64_t, const Party *> byFamily;
    for (const auto &[family, party] : *sim.blocks[block].parties)
      byFamily[family] = &party;
    for (const auto &[family, party] : byFamily)
      walkRange({ChainId::Matching, nullptr, block}, party->members);
  }
  walkRing({ChainId::ClockRetry}, sim.clockWatchers);
  walkRing({ChainId::NameRetry}, sim.nameWatchers);
}

uint32_t blockOf(const Transaction &x) {
  const bool isRefused = x.place == Place::Delayed || x.place == Place::Pending ||
                         (x.flags & Transaction::OnRetryChains);
  const bool isScheduled = x.place == Place::Future || x.place == Place::Current;
  return isRefused || (isScheduled && !x.currentBlock) ? x.nextBlock : x.currentBlock;
}

void printChains(Simulation &sim, const std::function<void(std::string_view)> &print) {
  settleChains(sim);
  const ModelInfo &model = sim.model.info;
  const std::vector<Entity *> parameters = sortedEntities(sim, EntityKind::Parameter);
  std::optional<ChainId> last;
  print(fmt::format("Chains at clock {}", sim.clock));
  forEachChainMember(sim, [&](const ChainId &chain, const Transaction &x) {
    if (!last)
      print("  TRANSACTION PRIORITY           MARK            DUE  LINE  STATEMENT");
    if (std::exchange(last, chain) != chain)
      print("  " + titleOf(sim, chain));
    const SourceLocation location = model.blocks[blockOf(x)].location;
    const std::string values = listParameters(sim, parameters, x);
    print(fmt::format("  {:>11} {:>8} {:>14.3f} {:>14} {:>5}  {}{}{}", x.number, x.priority, x.mark,
                      x.place == Place::Future ? fmt::format("{:.3f}", x.due) : "", location.line,
                      blockText(model, blockOf(x)), values.empty() ? "" : "  ; ", values));
  });
  if (!last)
    print("  All are empty");
}

std::string nounAndName(const Simulation &sim, const Entity &entity) {
  return fmt::format("{} {}", info(entity.kind).noun, reportedName(sim, entity));
}

std::string listParameters(const Simulation &sim, std::span<Entity *const> parameters,
                           const Transaction &x) {
  std::string text;
  for (const Entity *parameter : parameters) {
    const Value value =
        cellOf(sim.model.info.facts, x, static_cast<const Parameter *>(parameter)->cell());
    if (!value.isAbsent())
      text += fmt::format("{}P{}{} = {}", text.empty() ? "" : ", ",
                          displayName(sim, *parameter) == NameId::None ? "" : "$",
                          reportedName(sim, *parameter), brief(value));
  }
  return text;
}

} // namespace gpssc::rt
