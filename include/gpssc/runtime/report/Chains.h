// Where each transaction is, for those who look at a run from outside.
#pragma once

#include "gpssc/runtime/core/Simulation.h"

#include <functional>

namespace gpssc::rt {

/// One of the chains that transactions are on.
struct ChainId {
  enum Kind : uint8_t {
    Current,
    Future,
    Delay,
    Pending,
    Interrupt,
    User,
    Retry,
    BlockRetry,
    ClockRetry,
    NameRetry,
    Matching,
  };

  Kind kind;
  /// Whose it is, if anybody's.
  const Entity *entity = nullptr;
  uint32_t block = 0;

  bool operator==(const ChainId &) const = default;
};

/// Goes through the chains one by one, each from its front. A transaction can be on several.
void forEachChainMember(const Simulation &sim,
                        const std::function<void(const ChainId &, const Transaction &)> &visit);

/// The block that has refused a transaction, or that it is about to be born in; otherwise the one
/// that it is in.
uint32_t blockOf(const Transaction &x);

/// Every chain that has members, as lines of text.
void printChains(Simulation &sim, const std::function<void(std::string_view)> &print);

/// Such as "facility BARBER".
std::string nounAndName(const Simulation &sim, const Entity &entity);
/// Such as "P1 = 5, P$KIND = 2". `parameters` are the simulation's entities of that kind.
std::string listParameters(const Simulation &sim, std::span<Entity *const> parameters,
                           const Transaction &x);

} // namespace gpssc::rt
