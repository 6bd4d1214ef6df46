// Says why transactions do not move. They are grouped by block, each with the chains that its
// transactions are on; and the owners of facilities are followed to find a circle of waiting.
#include "gpssc/runtime/core/Lookup.h"
#include "gpssc/runtime/report/Chains.h"
#include "gpssc/runtime/report/Explanation.h"
#include "gpssc/runtime/report/Wording.h"

#include <fmt/format.h>

namespace gpssc::rt {
namespace {

constexpr size_t MostBlocks = 8, MostNumbers = 4, MostCauses = 3, MostHops = 6;

/// The transactions that are held up at one block.
struct Crowd {
  uint32_t block = 0;
  int64_t size = 0;
  /// The lowest.
  std::set<uint64_t> numbers;
  /// One more than is shown, if there are more.
  std::vector<ChainId> causes;
};

class Waits {
public:
  explicit Waits(const Simulation &sim)
      : sim(sim), model(sim.model.info), crowds(model.blocks.size()) {
    sim.transactions.forEachLive([&](const Transaction &x) {
      if (!isHeldUp(x))
        return;
      Crowd &crowd = crowds[blockOf(x)];
      crowd.block = blockOf(x);
      ++crowd.size;
      if (crowd.numbers.size() < MostNumbers || x.number < *crowd.numbers.rbegin())
        crowd.numbers.insert(x.number);
      if (crowd.numbers.size() > MostNumbers)
        crowd.numbers.erase(std::prev(crowd.numbers.end()));
    });
    forEachChainMember(sim, [&](const ChainId &chain, const Transaction &x) {
      if (isHeldUp(x) && chain.kind != ChainId::Current)
        noteCause(chain, x);
    });
  }

  std::vector<Note> describe() {
    std::erase_if(crowds, [](const Crowd &crowd) { return crowd.size == 0; });
    std::ranges::sort(crowds, {},
                      [](const Crowd &crowd) { return std::pair(-crowd.size, crowd.block); });
    const std::span shown = std::span(crowds).first(std::min(crowds.size(), MostBlocks));
    std::ranges::sort(shown, {}, &Crowd::block);

    std::vector<Note> notes;
    for (const Crowd &crowd : shown)
      notes.push_back({describeCrowd(crowd), model.blocks[crowd.block].location});
    uint64_t others = 0;
    for (const Crowd &crowd : std::span(crowds).subspan(shown.size()))
      others += crowd.size;
    if (others)
      notes.push_back({fmt::format("and {} more at {}", others,
                                   plural(crowds.size() - shown.size(), "other block"))});
    if (const Facility *member = findCircle())
      notes.push_back({describeCircle(*member)});
    return notes;
  }

private:
  /// Leaves out those who are moving, and the next arrival of each GENERATE.
  static bool isHeldUp(const Transaction &x) {
    const bool isMoving =
        x.place == Place::Active || x.place == Place::Current || x.place == Place::Redirected;
    // Whether one who is refused has just been woken depends on the optimisation level.
    if (x.flags & Transaction::OnRetryChains)
      return true;
    return !isMoving && (x.place != Place::Future || x.currentBlock);
  }

  void noteCause(ChainId chain, const Transaction &x) {
    // Under the rescan policy, one who cannot leave its GENERATE waits on a retry chain instead.
    const Verb verb = model.blocks[blockOf(x)].verb;
    if (chain.kind == ChainId::Retry &&
        (verb == Verb::Seize || verb == Verb::Preempt || verb == Verb::Enter))
      chain.kind = ChainId::Delay;
    std::vector<ChainId> &causes = crowds[blockOf(x)].causes;
    if (causes.size() <= MostCauses && !std::ranges::count(causes, chain))
      causes.push_back(chain);

    if (!x.facilitiesOwned)
      return;
    const bool isFacility = chain.entity && chain.entity->kind == EntityKind::Facility;
    const auto [awaited, isFirst] = awaitedBy.try_emplace(
        &x, isFacility ? static_cast<const Facility *>(chain.entity) : nullptr);
    // A condition that reads several entities does not hang on any one of them.
    if (!isFirst && (x.flags & Transaction::OnRetryChains))
      awaited->second = nullptr;
  }

  std::string describeCrowd(const Crowd &crowd) const {
    std::string text = crowd.size == 1
                           ? fmt::format("transaction {} waits here", *crowd.numbers.begin())
                           : fmt::format("{} transactions ({}{}) wait here", crowd.size,
                                         fmt::join(crowd.numbers, ", "),
                                         crowd.size > std::ssize(crowd.numbers) ? ", ..." : "");
    for (size_t i = 0; i < crowd.causes.size(); ++i)
      text += fmt::format("{} for {}", i ? "; or" : "",
                          i < MostCauses ? describeCause(crowd.causes[i]) : "others");
    return text;
  }

  std::string describeCause(const ChainId &chain) const {
    switch (chain.kind) {
    case ChainId::Current:
    case ChainId::Future: return "time to pass";
    case ChainId::Delay:
    case ChainId::Pending:
      return withState(*chain.entity) + (chain.entity->kind == EntityKind::Storage
                                             ? ifMissing({Verb::Leave})
                                             : ifMissing({Verb::Release, Verb::Return}));
    case ChainId::Interrupt: return "the return of " + withState(*chain.entity);
    case ChainId::User:
      return "an UNLINK from " + nounAndName(sim, *chain.entity) + ifMissing({Verb::Unlink});
    case ChainId::Retry: return "a change in " + withState(*chain.entity);
    case ChainId::BlockRetry:
      return fmt::format("a change in the counts of the block at line {}", lineOf(chain.block));
    case ChainId::ClockRetry: return "the clock to move";
    case ChainId::NameRetry: return "a change in an ampervariable";
    case ChainId::Matching:
      return (model.blocks[chain.block].verb == Verb::Match
                  ? "a member of the same assembly set to reach the other MATCH"
                  : "more members of the same assembly set") +
             ifMissing({Verb::Split, Verb::Adopt});
    }
    __builtin_unreachable();
  }

  /// Remarks on a model that has none of the blocks which could end a wait.
  std::string ifMissing(std::initializer_list<Verb> verbs) const {
    for (const Verb verb : verbs)
      if (hasBlock(model, verb))
        return "";
    return fmt::format(" (the model has no {})", info(*verbs.begin()).spelling);
  }

  std::string withState(const Entity &entity) const {
    const std::string state = stateOf(entity);
    return nounAndName(sim, entity) + (state.empty() ? "" : ", which ") + state;
  }

  std::string stateOf(const Entity &entity) const {
    switch (entity.kind) {
    case EntityKind::Facility: return stateOf(static_cast<const Facility &>(entity));
    case EntityKind::Storage: {
      const auto &storage = static_cast<const Storage &>(entity);
      return storage.unavailable
                 ? "is unavailable"
                 : fmt::format("has {} of {} free", std::max<int64_t>(storage.freeUnits(), 0),
                               plural(storage.capacity, "unit"));
    }
    case EntityKind::Queue:
      return fmt::format("holds {}", static_cast<const Queue &>(entity).content);
    case EntityKind::UserChain:
      return fmt::format("holds {}", static_cast<const UserChain &>(entity).content);
    case EntityKind::Switch:
      return static_cast<const Switch &>(entity).value.raw != 0 ? "is set" : "is reset";
    case EntityKind::Savevalue: return "is " + brief(static_cast<const Savevalue &>(entity).value);
    default: return "";
    }
  }

  std::string stateOf(const Facility &facility) const {
    const Transaction *owner = facility.owner;
    if (facility.unavailable || !owner)
      return facility.unavailable ? "is unavailable" : "is idle";
    if (owner->place == Place::Free)
      return fmt::format("transaction {} still owned when it ended", owner->number);
    return fmt::format("transaction {} at line {} owns", owner->number, lineOf(blockOf(*owner)));
  }

  uint32_t lineOf(uint32_t block) const { return model.blocks[block].location.line; }

  /// The facility that the owner of this one waits for.
  const Facility *successor(const Facility &facility) const {
    const auto found = awaitedBy.find(facility.owner);
    return found == awaitedBy.end() ? nullptr : found->second;
  }

  /// A walk that meets its own trail has gone round. One that meets an older trail cannot.
  const Facility *findCircle() const {
    std::unordered_map<const Facility *, const Entity *> reachedFrom;
    for (const Entity *start : sortedEntities(sim, EntityKind::Facility)) {
      const auto *facility = static_cast<const Facility *>(start);
      while (facility && reachedFrom.try_emplace(facility, start).second)
        facility = successor(*facility);
      if (facility && reachedFrom[facility] == start)
        return facility;
    }
    return nullptr;
  }

  std::string describeCircle(const Facility &first) const {
    std::vector<std::string> hops;
    size_t length = 0;
    for (const Facility *facility = &first; !length || facility != &first;
         facility = successor(*facility))
      if (++length <= MostHops)
        hops.push_back(fmt::format("transaction {} owns {} and waits for {}",
                                   facility->owner->number, label(sim, *facility),
                                   label(sim, *successor(*facility))));
    if (length > MostHops)
      hops.push_back(fmt::format("and so on, round {} facilities", length));
    return fmt::format("this is a deadlock: {}; to prevent it, seize the facilities in the same "
                       "order on every path",
                       fmt::join(hops, "; "));
  }

  const Simulation &sim;
  const ModelInfo &model;
  /// By block, until they are described.
  std::vector<Crowd> crowds;
  std::unordered_map<const Transaction *, const Facility *> awaitedBy;
};

} // namespace

bool hasBlock(const ModelInfo &model, Verb verb) {
  return std::ranges::count(std::span(model.blocks).subspan(1), verb, &BlockInfo::verb);
}

std::vector<Note> describeWaits(const Simulation &sim) { return Waits(sim).describe(); }

} // namespace gpssc::rt
