// The random streams of the original systems, digit for digit.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace gpssc::rt {

/// Both are Lehmer sequences modulo this.
constexpr uint64_t LehmerModulus = 2147483647;

class OriginalStream {
public:
  /// From 0 up to, but not including, 1.
  virtual double fraction() = 0;
  /// A whole number from 0 to n - 1. n is at most 2^32.
  virtual uint64_t below(uint64_t n) = 0;
  /// With mean 1.
  virtual double exponential() = 0;
  /// TRANSFER's choice.
  virtual bool happens(int64_t partsPerThousand) = 0;

  /// Whether the sequence has come round to its start.
  bool isExhausted() const { return exhausted; }

protected:
  explicit OriginalStream(uint64_t seed) : state(seed % LehmerModulus), start(state) {}
  ~OriginalStream() = default;

  uint64_t step(uint64_t multiplier) {
    state = state * multiplier % LehmerModulus;
    exhausted |= state == start;
    return state;
  }

  uint64_t state;

private:
  uint64_t start;
  bool exhausted = false;
};

/// GPSS World's. Each step yields three bytes, and a draw takes what it needs, by masking and
/// rejection.
class WorldStream final : public OriginalStream {
public:
  explicit WorldStream(uint64_t seed) : OriginalStream(seed) {}

  /// One of the million fractions from 0 to 0.999999.
  double fraction() override;
  uint64_t below(uint64_t n) override;
  double exponential() override;
  bool happens(int64_t partsPerThousand) override;

private:
  uint64_t drawBelow(uint64_t n);
  double drawExponential();

  uint64_t unread = 0;
  unsigned unreadBits = 0;
  /// While exponentials follow each other, each is made one draw early, so that the model need not
  /// wait for its logarithm. Any other draw first undoes that.
  struct Ahead {
    double exponential;
    uint64_t state, unread;
    unsigned unreadBits;
  };
  std::optional<Ahead> ahead;
  bool lastWasExponential = false;
};

/// GPSS/H's. All streams are stretches of one sequence, and each draw takes one step.
class HStream final : public OriginalStream {
public:
  static constexpr int64_t Spacing = 100000;

  /// A negative position asks for antithetic draws.
  explicit HStream(int64_t position);

  double fraction() override;
  uint64_t below(uint64_t n) override;
  double exponential() override;
  bool happens(int64_t partsPerThousand) override;

  uint64_t samples() const;
  void resetStatistics();

  bool isAntithetic;
  /// Where the statistics start.
  uint64_t initialPosition;
  /// The draws in each sixteenth of the unit interval.
  std::array<uint64_t, 16> counts{};
};

} // namespace gpssc::rt
