// Warnings about a model that is valid, but is unlikely to do what its author meant. They look at
// the finished module. Where a destination or an entity is computed, they assume the best.
#pragma once

#include "gpssc/compiler/sema/Context.h"

namespace gpssc::sema {

/// Blocks that nothing reaches, paths that end badly, and runs that cannot end.
void checkFlow(Context &context);
/// Entities that are taken and never given back, or read and never set.
void checkUses(Context &context);

/// One operation on an entity.
struct Use {
  EntityKind kind;
  Op op;
  /// 0 in a routine.
  uint32_t block;
  SourceLocation location;
  NameId name;
  /// 0 unless it is known before the run.
  int64_t number;
  /// The number is computed, or comes from a name that the model gives a value.
  bool isOpen;

  /// Equal for uses that name the entity alike. Computed ones are all alike.
  std::pair<int64_t, NameId> identity() const { return {number, number ? NameId::None : name}; }
  bool mayMeet(const Use &other) const {
    return kind == other.kind && (isOpen || other.isOpen || identity() == other.identity());
  }
  bool takesFacility() const {
    return op == Op::Seize || op == Op::SeizeQueued || op == Op::Preempt;
  }
  /// The entity's name or number.
  std::string label(const ModelInfo &model) const;
};
std::vector<Use> findUses(Context &context);

} // namespace gpssc::sema
