// PLUS's string procedures. Positions count bytes, from 1.
#include "gpssc/runtime/core/Strings.h"
#include "gpssc/runtime/library/Procedures.h"

namespace gpssc::rt {
namespace {

constexpr std::string_view Blanks = " \t";

void checkLength(const Arguments &arguments, double length) {
  if (length > MaxStringLength)
    fail(arguments.sim, arguments.at, FaultKind::StringTooLong, MaxStringLength);
}

size_t clampedCount(int64_t count) { return static_cast<size_t>(std::max<int64_t>(count, 0)); }

/// Writes `insert` over `base` from position `start`; what falls before position 1 is lost.
std::string overlay(const Arguments &arguments, std::string_view insert, std::string base,
                    int64_t start) {
  insert.remove_prefix(std::min(clampedCount(1 - start), insert.size()));
  if (insert.empty())
    return base;
  const size_t offset = clampedCount(start - 1);
  checkLength(arguments, static_cast<double>(offset));
  base.resize(std::max(base.size(), offset), ' ');
  return base.replace(offset, insert.size(), insert);
}

std::string_view word(std::string_view text, int64_t number) {
  for (; number >= 1 && !text.empty(); --number) {
    text.remove_prefix(std::min(text.find_first_not_of(Blanks), text.size()));
    const std::string_view next = text.substr(0, text.find_first_of(Blanks));
    if (number == 1)
      return next;
    text.remove_prefix(next.size());
  }
  return {};
}

/// A number is an integer if it is whole and fits in 32 bits.
std::string dataType(Value value) {
  if (!value.isNumber())
    return value.isString() ? "STRING" : "UNSPECIFIED";
  const int64_t whole = truncate(value.raw);
  return std::in_range<int32_t>(whole) && static_cast<double>(whole) == value.raw ? "INTEGER"
                                                                                  : "REAL";
}

std::string stringResult(Builtin procedure, const Arguments &arguments) {
  if (procedure == Builtin::DataType)
    return dataType(arguments.values[0]);
  std::string text = arguments.text(0);
  using enum Builtin;
  switch (procedure) {
  case Align:
    return overlay(arguments, text, arguments.text(1), arguments.integer(2) - std::ssize(text) + 1);
  case Place: return overlay(arguments, text, arguments.text(1), arguments.integer(2));
  case Catenate: return text + arguments.text(1);
  case Copies: {
    const size_t count = text.empty() ? 0 : clampedCount(arguments.integer(1));
    checkLength(arguments, static_cast<double>(count) * static_cast<double>(text.size()));
    std::string copies;
    for (size_t i = 0; i < count; ++i)
      copies += text;
    return copies;
  }
  case Left: return text.substr(0, clampedCount(arguments.integer(1)));
  case Right:
    return text.substr(text.size() - std::min(clampedCount(arguments.integer(1)), text.size()));
  case Substring:
    return text.substr(std::min(clampedCount(arguments.integer(1) - 1), text.size()),
                       clampedCount(arguments.integer(2)));
  case Lowercase: std::ranges::transform(text, text.begin(), toLower); return text;
  case Uppercase: return upperCase(text);
  case Trim:
    text.erase(text.find_last_not_of(Blanks) + 1);
    return text.erase(0, text.find_first_not_of(Blanks));
  case Word: return std::string(word(text, arguments.integer(1)));
  default: return text;
  }
}

} // namespace

Value callStringProcedure(Builtin procedure, const Arguments &arguments) {
  switch (procedure) {
  case Builtin::Find: {
    const size_t offset = arguments.text(1).find(arguments.text(0));
    return {offset == std::string::npos ? 0 : static_cast<double>(offset + 1)};
  }
  case Builtin::Length: return {static_cast<double>(arguments.text(0).size())};
  case Builtin::StringCompare:
    return {static_cast<double>(std::clamp(arguments.text(0).compare(arguments.text(1)), -1, 1))};
  case Builtin::Value: return {arguments.number(0)};
  default: return makeString(arguments.sim, arguments.at, stringResult(procedure, arguments));
  }
}

} // namespace gpssc::rt
