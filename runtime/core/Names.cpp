// Names, and the entities that names and numbers stand for.
#include "gpssc/runtime/core/Lookup.h"
#include "gpssc/runtime/core/Moves.h"

#include <fmt/format.h>

namespace gpssc::rt {
namespace {

/// Keys above this go in a hash table.
constexpr uint64_t DenseKeys = 1 << 16;
constexpr uint32_t MaxEntitiesOfKind = 10'000'000;

NameState &stateOf(Simulation &sim, NameId name) { return sim.names[static_cast<size_t>(name)]; }

Directory &directoryOf(Simulation &sim, EntityKind kind) {
  return sim.directories[static_cast<size_t>(kind)];
}

Entity *fromDense(const Simulation &sim, EntityKind kind, int64_t number) {
  const std::span<Entity *> dense = sim.directories[static_cast<size_t>(kind)].dense;
  const uint64_t key = sim.directoryKey(number);
  return key < dense.size() ? dense[key] : nullptr;
}

Entity *fromDirectory(const Simulation &sim, EntityKind kind, int64_t number) {
  if (Entity *entity = fromDense(sim, kind, number))
    return entity;
  const auto &sparse = sim.directories[static_cast<size_t>(kind)].sparse;
  if (!sparse)
    return nullptr;
  const auto found = sparse->find(number);
  return found == sparse->end() ? nullptr : found->second;
}

void list(Simulation &sim, Entity &entity) {
  Directory &directory = directoryOf(sim, entity.kind);
  const uint64_t key = sim.directoryKey(entity.number);
  if (key >= DenseKeys + sim.nameCount) {
    directory.sparse.in(sim.arena)[entity.number] = &entity;
    return;
  }
  if (key >= directory.dense.size()) {
    const auto grown = sim.arena.makeArray<Entity *>(std::bit_ceil(key + 16));
    std::ranges::copy(directory.dense, grown.begin());
    sim.arena.recycle(std::exchange(directory.dense, grown));
  }
  directory.dense[key] = &entity;
}

Entity &construct(Simulation &sim, void *slot, EntityKind kind, int64_t number, NameId name) {
  Entity *entity = nullptr;
  switch (kind) {
#define ENTITY(Id, ...)                                                                            \
  case EntityKind::Id: entity = new (slot) Id(); break;
#include "gpssc/language/Entities.def"
  }
  Directory &directory = directoryOf(sim, kind);
  sim.kindsInUse |= 1U << static_cast<unsigned>(kind);
  entity->kind = kind;
  entity->number = number;
  entity->name = name;
  entity->ordinal = directory.all ? directory.all->ordinal + 1 : 1;
  entity->nextOfKind = std::exchange(directory.all, entity);
  return *entity;
}

} // namespace

OUT_OF_LINE int64_t numberName(Run run, At at, NameId name) {
  NameState &state = stateOf(run.sim, name);
  if (!state.value.isAbsent())
    return truncate(toNumber(run, at, state.value));
  gpssc_NameReserve(run, at, name);
  return state.number;
}

[[noreturn]] OUT_OF_LINE void failWithoutValue(Simulation &sim, At at, NameId name) {
  fail(sim, at, FaultKind::NameWithoutValue, sim.model.info[name].spelling);
}

[[noreturn]] OUT_OF_LINE void failUndefined(Simulation &sim, At at, EntityKind kind, int64_t number,
                                            NameId name) {
  Entity missing;
  missing.number = number;
  missing.kind = kind;
  missing.name = name;
  fail(sim, at, FaultKind::UndefinedEntity,
       fmt::format("{} {} is not defined; it needs a {} command before the START", info(kind).noun,
                   label(sim, missing), info(kind).definedBy));
}

OUT_OF_LINE Entity &makeEntity(Run run, At at, EntityKind kind, int64_t number, NameId name) {
  Simulation &sim = run.sim;
  if (Entity *entity = fromDirectory(sim, kind, number))
    return *entity;
  if (kind == EntityKind::Location)
    gpssc_Destination(run, at, number);
  if (number < 1)
    fail(sim, at, FaultKind::BadEntityNumber, info(kind).noun, number);
  const Entity *newest = directoryOf(sim, kind).all;
  if (newest && newest->ordinal >= MaxEntitiesOfKind)
    fail(sim, at, FaultKind::TooManyEntities, info(kind).noun, MaxEntitiesOfKind);
  Entity &entity = construct(sim, sim.arena.allocate(sizeof(EntitySlot)), kind, number, name);
  list(sim, entity);
  return entity;
}

OUT_OF_LINE Entity &findEntity(Simulation &sim, At at, EntityKind kind, int64_t number,
                               NameId name) {
  if (Entity *entity = fromDirectory(sim, kind, number))
    return *entity;
  failUndefined(sim, at, kind, number, name);
}

/// An entity in a fixed slot is in no directory: only its own name or number ever reaches it.
OUT_OF_LINE void createFixed(Run run, Entity &slot, EntityKind kind, int64_t number, NameId name) {
  Entity &entity =
      construct(run.sim, &slot, kind, number ? number : numberName(run, {}, name), name);
  // The compiler has made the slot a parameter's cell.
  entity.ordinal = 1 + (reinterpret_cast<EntitySlot *>(&slot) -
                        reinterpret_cast<EntitySlot *>(&run.sim.fixedEntity(0)));
}

COLD_OPERATION(void, NameReserve, NameId name) {
  NameState &state = stateOf(run.sim, name);
  if (!state.number && state.value.isAbsent())
    state.number = FirstNameNumber + run.sim.namesNumbered++;
}

INLINE_OPERATION(int64_t, NameNumber, NameId name) {
  const NameState &state = stateOf(run.sim, name);
  if (state.value.isNumber())
    return truncate(state.value.raw);
  return state.number && state.value.isAbsent() ? state.number : numberName(run, at, name);
}

INLINE_OPERATION(Value, NameValue, NameId name) {
  if (run[Fact::Rescans])
    watch(run, run.sim.nameWatchers);
  const Value value = stateOf(run.sim, name).value;
  if (!value.isNumber() && value.isAbsent()) [[unlikely]]
    failWithoutValue(run.sim, at, name);
  return value;
}

/// A name that has no value stands for its number, as in ASSIGN 1,Dock.
INLINE_OPERATION(Value, NameEither, NameId name) {
  const Value value = stateOf(run.sim, name).value;
  return value.isAbsent() ? Value{static_cast<double>(gpssc_NameNumber(run, at, name))} : value;
}

INLINE_OPERATION(void, NameSet, NameId name, Value value) {
  stateOf(run.sim, name).value = value;
  if (run[Fact::Rescans])
    wake(run, run.sim.nameWatchers);
}

INLINE_OPERATION(int64_t, WithCellType, int64_t number, int64_t type) {
  return withCellType(number, static_cast<CellType>(type));
}

INLINE_OPERATION(Entity &, Make, EntityKind kind, int64_t number, NameId name) {
  if (Entity *entity = fromDense(run.sim, kind, number)) [[likely]]
    return *entity;
  return makeEntity(run, at, kind, number, name);
}

INLINE_OPERATION(Entity &, Find, EntityKind kind, int64_t number, NameId name) {
  if (Entity *entity = fromDense(run.sim, kind, number)) [[likely]]
    return *entity;
  return findEntity(run.sim, at, kind, number, name);
}

INLINE_OPERATION(Entity &, Fixed, EntityKind, int64_t slot) { return run.sim.fixedEntity(slot); }

/// `number` is 0 if the name is to give it.
INLINE_OPERATION(void, Create, EntityKind kind, int64_t number, NameId name, Entity &slot) {
  if (!slot.number) [[unlikely]]
    createFixed(run, slot, kind, number, name);
}

INLINE_OPERATION(void, Require, EntityKind kind, int64_t number, NameId name, Entity &slot) {
  if (!slot.number)
    failUndefined(run.sim, at, kind, number, name);
}

Entity *existingEntity(const Simulation &sim, EntityKind kind, int64_t number) {
  const Directory &directory = sim.directories[static_cast<size_t>(kind)];
  if (!directory.dense.empty() || directory.sparse)
    return fromDirectory(sim, kind, number);
  Entity *entity = directory.all;
  while (entity && entity->number != number)
    entity = entity->nextOfKind;
  return entity;
}

int64_t presentNumber(const Simulation &sim, NameId name) {
  const NameState &state = sim.names[static_cast<size_t>(name)];
  if (state.value.isAbsent())
    return state.number;
  return state.value.isNumber() ? truncate(state.value.raw) : 0;
}

NameId displayName(const Simulation &sim, const Entity &entity) {
  if (entity.name == NameId::None && sim.model.info.facts[Fact::NumbersByClass])
    for (const Mention &mention : sim.model.info.mentions)
      if (mention.kind == entity.kind && mention.number == entity.number &&
          mention.name != NameId::None)
        return mention.name;
  if (entity.name != NameId::None || entity.number < FirstNameNumber ||
      entity.number >= FirstNameNumber + sim.namesNumbered)
    return entity.name;
  for (uint32_t i = 1; i < sim.names.size(); ++i)
    if (sim.names[i].number == entity.number && sim.names[i].value.isAbsent())
      return NameId{i};
  return NameId::None;
}

std::string label(const Simulation &sim, const Entity &entity) {
  const NameId name = displayName(sim, entity);
  return name == NameId::None
             ? std::to_string(sim.model.info.writtenNumber(entity.kind, entity.number))
             : sim.model.info[name].spelling;
}

std::vector<Entity *> sortedEntities(const Simulation &sim, EntityKind kind) {
  std::vector<Entity *> entities;
  for (Entity *e = sim.directories[static_cast<size_t>(kind)].all; e; e = e->nextOfKind)
    entities.push_back(e);
  std::ranges::sort(entities, {}, &Entity::number);
  return entities;
}

} // namespace gpssc::rt
