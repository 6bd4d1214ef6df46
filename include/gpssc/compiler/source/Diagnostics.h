// Collects what the stages find wrong with a model.
#pragma once

#include "gpssc/compiler/source/Source.h"

#include <fmt/format.h>
#include <map>

namespace gpssc {

enum class Severity : uint8_t { Warning, Error };

template <size_t Length> struct MessageText {
  constexpr MessageText(const char (&literal)[Length]) { std::copy_n(literal, Length, text); }
  char text[Length]{};
};

/// The message is part of the type, so that its arguments are checked when gpssc is compiled.
template <Severity, MessageText> struct Diagnostic {};

namespace diag {
#define DIAGNOSTIC(Id, Level, Message) constexpr Diagnostic<Severity::Level, Message> Id;
#include "gpssc/language/Diagnostics.def"
} // namespace diag

class Diagnostics {
public:
  template <Severity Level, MessageText Message, class... Arguments>
  void report(SourceLocation location, Diagnostic<Level, Message>, const Arguments &...arguments) {
    add(location, Level, fmt::format(Message.text, arguments...));
  }

  bool hasErrors() const { return errorCount; }
  /// In the order of the source.
  std::string render(const Sources &sources) const;

private:
  static constexpr size_t MostShown = 100;

  void add(SourceLocation location, Severity severity, std::string message);

  /// An operand that is lowered twice is reported once.
  std::map<std::tuple<uint16_t, SourceLocation, std::string>, Severity> messages;
  size_t errorCount = 0, warningCount = 0;
};

/// Gives "; did you mean X?" for a candidate that is near enough, or nothing.
std::string suggestion(std::string_view word, std::span<const std::string_view> candidates);

} // namespace gpssc
