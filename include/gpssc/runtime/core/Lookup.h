// Finding entities and reading them from outside the model's own code.
#pragma once

#include "gpssc/runtime/core/Operations.h"

namespace gpssc::rt {

/// Null if there is none. Unlike the model's own references, this creates and numbers nothing.
Entity *existingEntity(const Simulation &sim, EntityKind kind, int64_t number);
/// The number that a name stands for now, or 0 if it has none yet.
int64_t presentNumber(const Simulation &sim, NameId name);
/// The name that a report gives the entity, if any.
NameId displayName(const Simulation &sim, const Entity &entity);
/// That name, or else its number.
std::string label(const Simulation &sim, const Entity &entity);
/// In order of number.
std::vector<Entity *> sortedEntities(const Simulation &sim, EntityKind kind);

/// Any SNA that takes an entity, except a matrix element.
Value readAttribute(Run run, At at, Attribute attribute, Entity &entity);
/// Whether the attribute is an average over entries, which has no meaning when there are none.
bool isMeanOverEntries(Attribute attribute);
/// False for such an average when there are none. The model itself reads 0.
bool isMeaningful(Attribute attribute, const Entity &entity);

/// Reads one statistic of an entity at rest, with no dispatch. Gives NaN if it is not meaningful.
using StatisticReader = double (*)(Simulation &, Entity &);
/// Null for an attribute that is not among the usual measures.
StatisticReader statisticReader(Attribute attribute);

/// The time average of a content since the last RESET.
double meanContent(const Simulation &sim, const Occupancy &occupancy);
void tabulate(Run run, At at, Table &table, double value, int64_t weight);
void emptyTable(Table &table);

} // namespace gpssc::rt
