// The interface between generated code and the runtime: one function for each IR operation.
//
// The build compiles the core twice: to machine code, which the plain body calls, and to bitcode.
// From the bitcode the compiler takes every function's type and, for the specialised body, the
// definitions written with INLINE_OPERATION. It calls those with constant Facts.
#pragma once

#include "gpssc/runtime/core/Fault.h"

namespace gpssc::rt {

/// The C++ type of each IR type.
namespace signature {
using None = void;
using Number = double;
using Integer = int64_t;
using Truth = bool;
using Block = uint32_t;
using Entry = uint32_t;
using Resume = uint32_t;
using Target = Deferred;
using Thunk = Deferred;
using Text = uint32_t;
using Name = NameId;
using Draw = DrawSite;
using Kind = EntityKind;
using Entity = rt::Entity &;
#define ENTITY(Id, ...) using Id = rt::Id &;
#include "gpssc/language/Entities.def"

enum Traits : uint8_t { Plain = 0, Pure = 0, Readies = 0, Wakes = 0, Rests = 1 };
template <unsigned TraitSet, class Result>
using Returned = std::conditional_t<TraitSet == Rests, bool, Result>;

#define OPERATION(Id, Spelling, Traits, Result, ...)                                               \
  extern "C" Returned<Traits, Result> gpssc_##Id(Run, At __VA_OPT__(, ) __VA_ARGS__);
#include "gpssc/language/Operations.def"
} // namespace signature

#define OPERATION(Id, ...) using signature::gpssc_##Id;
#include "gpssc/language/Operations.def"

// What the dispatcher is made of.

/// Counts a step, and says whether the shortcuts that follow may be tried.
extern "C" bool gpssc_BeginStep(Run run, At);
/// Whether nothing is left to do at this time.
extern "C" bool gpssc_IsIdle(Run run, At);
/// Whether the event in that slot comes next, and alone.
extern "C" bool gpssc_IsSlotNext(Run run, At, int64_t slot);
extern "C" Transaction *gpssc_TakeFromSlot(Run run, At, int64_t slot);
extern "C" bool gpssc_IsAnyReady(Run run, At);
extern "C" Transaction *gpssc_TakeReady(Run run, At);
/// Follows an `advance` that has rested. Doing this in one place keeps the transitions small.
extern "C" void gpssc_FinishAdvance(Run run, At at);
/// The general way to the transaction to move next, or null if the run is over.
extern "C" Transaction *gpssc_NextTransaction(Run run, At);
/// The block that the active transaction is bound for.
extern "C" uint32_t gpssc_NextBlock(Run run, At at);

} // namespace gpssc::rt

#define COLD_OPERATION(Result, Id, ...)                                                            \
  extern "C" Result gpssc_##Id([[maybe_unused]] Run run,                                           \
                               [[maybe_unused]] At at __VA_OPT__(, ) __VA_ARGS__)

#define INLINE_OPERATION(Result, Id, ...)                                                          \
  extern "C" [[gnu::always_inline, gnu::flatten]] Result gpssc_##Id(                               \
      [[maybe_unused]] Run run, [[maybe_unused]] At at __VA_OPT__(, ) __VA_ARGS__)
