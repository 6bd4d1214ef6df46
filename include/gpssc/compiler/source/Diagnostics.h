// Collects what the stages find wrong with a model.
#pragma once

#include "gpssc/compiler/source/Source.h"

#include <fmt/format.h>
#include <map>
#include <set>

namespace gpssc {

enum class Severity : uint8_t { Note, Warning, Error };

template <size_t Length> struct MessageText {
  constexpr MessageText(const char (&literal)[Length]) { std::copy_n(literal, Length, text); }
  char text[Length]{};
};

/// The message is part of the type, so that its arguments are checked when gpssc is compiled.
template <Severity, MessageText> struct Diagnostic {
  std::string_view id;
};

namespace diag {
#define DIAGNOSTIC(Id, Level, Message) constexpr Diagnostic<Severity::Level, Message> Id{#Id};
#include "gpssc/language/Diagnostics.def"
} // namespace diag

class Diagnostics {
  struct Entry {
    Severity severity;
    std::vector<std::pair<SourceLocation, std::string>> notes;
  };

public:
  /// Takes the notes on a message.
  class Reported {
  public:
    explicit Reported(Entry *entry) : entry(entry) {}

    /// The location may be nowhere.
    template <MessageText Message, class... Arguments>
    void note(SourceLocation location, Diagnostic<Severity::Note, Message>,
              const Arguments &...arguments) const {
      if (entry)
        entry->notes.emplace_back(location, fmt::format(Message.text, arguments...));
    }

  private:
    /// Null if the message is not to be shown.
    Entry *entry;
  };

  template <Severity Level, MessageText Message, class... Arguments>
    requires(Level != Severity::Note)
  Reported report(SourceLocation location, Diagnostic<Level, Message> diagnostic,
                  const Arguments &...arguments) {
    return Reported(add(location, Level, diagnostic.id, fmt::format(Message.text, arguments...)));
  }

  bool hasErrors() const { return errorCount; }
  bool hasWarnings() const { return warningCount; }
  /// In the order of the source.
  std::string render(const Sources &sources, bool colour) const;

  /// Warnings to leave out, from among warningNames().
  std::set<std::string> silenced;

private:
  static constexpr size_t MostShown = 100;

  Entry *add(SourceLocation location, Severity severity, std::string_view id, std::string message);

  /// An operand that is lowered twice is reported once.
  std::map<std::tuple<uint16_t, SourceLocation, std::string>, Entry> messages;
  size_t errorCount = 0, warningCount = 0;
};

/// Such as "unreachable-block".
std::set<std::string> warningNames();

} // namespace gpssc
