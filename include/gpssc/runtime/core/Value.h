// What a parameter, savevalue, matrix element or name holds.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

namespace gpssc::rt {

struct String {
  std::string text;
  /// The collector's mark.
  mutable bool reached = false;
};

/// A number, a string, UNSPECIFIED, or the absence of a parameter. Arithmetic never yields a NaN,
/// so the last three are kept in NaNs: a number needs no conversion, and one test tells it apart.
struct Value {
  double raw = 0;

  static Value absent() { return boxed(AbsentTag); }
  static Value unspecified() { return boxed(UnspecifiedTag); }
  static Value of(const String &string) {
    return boxed(StringTag | std::bit_cast<uint64_t>(&string));
  }

  bool isNumber() const { return !__builtin_isnan(raw); }
  bool isAbsent() const { return bits() == AbsentTag; }
  bool isUnspecified() const { return bits() == UnspecifiedTag; }
  bool isString() const { return (bits() & TagMask) == StringTag; }
  const String &string() const { return *std::bit_cast<const String *>(bits() & ~TagMask); }

private:
  static constexpr uint64_t TagMask = 0xFFFFULL << 48;
  static constexpr uint64_t AbsentTag = 0x7FF9ULL << 48;
  static constexpr uint64_t UnspecifiedTag = 0x7FFAULL << 48;
  static constexpr uint64_t StringTag = 0x7FFBULL << 48;

  static Value boxed(uint64_t bits) { return {std::bit_cast<double>(bits)}; }
  uint64_t bits() const { return std::bit_cast<uint64_t>(raw); }
};

/// Whether a number is positive, and so far from the largest that adding it to a time, or scaling
/// it by a variate, cannot overflow. One integer comparison tells.
inline bool isModerate(double number) {
  return std::bit_cast<uint64_t>(number) - 1 < std::bit_cast<uint64_t>(0x1p900);
}

/// The longest prefix of `text` that is a finite number, or 0.
double numericPrefix(std::string_view text);

/// The shortest decimal text that reads back as `number`.
std::string numberToText(double number);

} // namespace gpssc::rt
