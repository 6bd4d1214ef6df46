// The modern generator, and what each place that draws keeps. Drawing is in Draws.h.
#pragma once

#include "gpssc/runtime/core/OriginalStreams.h"

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

namespace gpssc::rt {

enum class Generator : uint8_t { Legacy, Modern };

/// What identifies a sequence of the modern generator.
struct SubstreamKey {
  uint64_t seed = 0, replication = 0;
  uint32_t stream = 0, site = 0;
};

enum class Variate : uint8_t { Fraction, Exponential };
constexpr unsigned BatchSize = 32;

/// Fills `values` with batch number `batch` of a sequence, and as many after it as fit, the first
/// batch last. The sequence is Threefry-2x64-20 in counter mode, made
/// into fractions strictly between 0 and 1, or into their negated logarithms. Every CPU gives the
/// same bits.
void makeBatch(const SubstreamKey &key, uint64_t batch, Variate variate, std::span<double> values);

/// The draws of one site from one stream. Under the legacy generator the batch stays empty, so the
/// fast path need not ask which generator runs.
struct Substream {
  struct Position {
    /// 0 until the site first draws.
    uint32_t stream = 0;
    uint32_t left = 0;
    uint64_t batches = 0;
    OriginalStream *legacy = nullptr;
    /// The second deviate of a Normal pair.
    std::optional<double> spareNormal;
  };

  static constexpr size_t Capacity = size_t{4} * BatchSize, First = 8;

  /// Fetching each value one draw early takes two loads off the way to the next event's time.
  double take() { return std::exchange(next, values[First - 1 + --at.left]); }

  Position at;
  /// What the site has drawn.
  Variate variate = Variate::Fraction;
  double next = 0;
  /// Used from the back. The batch starts at First, where it is aligned, so that `take` may read
  /// before it.
  alignas(64) std::array<double, First + Capacity> values;
};

} // namespace gpssc::rt
