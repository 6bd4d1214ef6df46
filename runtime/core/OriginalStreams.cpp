#include "gpssc/runtime/core/OriginalStreams.h"

#include "gpssc/runtime/core/Math.h"

#include <bit>
#include <cstdlib>
#include <numeric>
#include <tuple>
#include <utility>

namespace gpssc::rt {

[[gnu::always_inline]] inline uint64_t WorldStream::drawBelow(uint64_t n) {
  constexpr uint64_t Multiplier = 397204094;
  const unsigned bits = std::bit_width(n - 1);
  const unsigned consumed = (bits + 7) / 8 * 8;
  for (;;) {
    while (unreadBits < consumed) {
      unread |= (step(Multiplier) & 0xFFFFFF) << unreadBits;
      unreadBits += 24;
    }
    const uint64_t value = unread & ((uint64_t{1} << bits) - 1);
    unread >>= consumed;
    unreadBits -= consumed;
    if (value < n)
      return value;
  }
}

[[gnu::always_inline]] uint64_t WorldStream::below(uint64_t n) {
  if (ahead) {
    std::tie(state, unread, unreadBits) = std::tie(ahead->state, ahead->unread, ahead->unreadBits);
    ahead.reset();
  }
  lastWasExponential = false;
  return drawBelow(n);
}

constexpr uint64_t Million = 1000000;
static double millionths(uint64_t count) {
  return static_cast<double>(static_cast<int64_t>(count)) / Million;
}

double WorldStream::fraction() { return millionths(below(Million)); }

[[gnu::always_inline]] inline double WorldStream::drawExponential() {
  for (;;)
    if (const uint64_t count = drawBelow(Million))
      return -math::log(millionths(count));
}

double WorldStream::exponential() {
  const double variate = ahead ? ahead->exponential : drawExponential();
  if (std::exchange(lastWasExponential, true)) {
    ahead = {0, state, unread, unreadBits};
    ahead->exponential = drawExponential();
  }
  return variate;
}

bool WorldStream::happens(int64_t partsPerThousand) {
  return partsPerThousand > 0 && std::cmp_less(below(1000), partsPerThousand);
}

namespace {

constexpr uint64_t HMultiplier = 742938285, HOrigin = 266301881;

uint64_t hStateAt(uint64_t position) {
  uint64_t state = HOrigin;
  for (uint64_t power = HMultiplier; position; position /= 2, power = power * power % LehmerModulus)
    if (position % 2)
      state = state * power % LehmerModulus;
  return state;
}

} // namespace

HStream::HStream(int64_t position)
    : OriginalStream(hStateAt(std::abs(position))), isAntithetic(position < 0),
      initialPosition(std::abs(position)) {}

double HStream::fraction() {
  const double u = static_cast<double>(static_cast<int64_t>(step(HMultiplier))) / LehmerModulus;
  ++counts[static_cast<int>(u * 16)];
  return isAntithetic ? 1 - u : u;
}

uint64_t HStream::below(uint64_t n) {
  return static_cast<uint64_t>(fraction() * static_cast<double>(n));
}

double HStream::exponential() { return -math::log(1 - fraction()); }

bool HStream::happens(int64_t partsPerThousand) {
  return std::cmp_less(below(1000), partsPerThousand);
}

uint64_t HStream::samples() const { return std::reduce(counts.begin(), counts.end()); }

void HStream::resetStatistics() {
  initialPosition += samples();
  counts = {};
}

} // namespace gpssc::rt
