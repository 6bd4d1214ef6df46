// Commands and SNAs given as text while the executable runs: by DoCommand, --command, --measure and
// --set. Operands are literals, names and SNAs. Blocks and expressions are never interpreted.
#pragma once

#include "gpssc/runtime/core/Operations.h"

#include <stdexcept>
#include <variant>

namespace gpssc::rt {

/// Text that cannot be read, or that asks for something which only the compiler can do.
struct CommandError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Sna {
  Attribute attribute{};
  Mention subject;
  /// Of a matrix element.
  int64_t row = 0, column = 0;

  /// Such an SNA is X, of a name that is no savevalue.
  bool isAmpervariable() const {
    return attribute == Attribute::X && subject.kind != EntityKind::Savevalue;
  }
};

struct Command {
  struct Word {
    std::string spelling;
  };
  struct Operand;
  struct Call {
    std::string procedure;
    std::vector<Operand> arguments;
  };
  struct Operand {
    std::variant<std::monostate, double, std::string, Word, Sna, Call> form;
    /// The + or - after operand A of SAVEVALUE and MSAVEVALUE.
    char sign = 0;
  };

  Verb verb{};
  NameId label{};
  /// Of LOGIC.
  std::string operatorWord;
  std::vector<Operand> operands;

  bool has(size_t index) const { return index < operands.size() && operands[index].form.index(); }
  bool isWord(size_t index, std::string_view word) const;
};

Command parseCommand(const Model &model, std::string_view text);
/// Also true of a blank line.
bool isComment(std::string_view text);
std::optional<std::string> nameDefinedBy(std::string_view text);
std::optional<std::string> fileIncludedBy(std::string_view text);
Sna parseSna(const Model &model, std::string_view text);
/// The whole of `text` as a finite number.
std::optional<double> parseNumber(std::string_view text);

/// False if the command leaves alone everything that the passes may have assumed.
bool needsPlainBody(const Command &command);
void perform(Simulation &sim, At at, const Command &command);

/// The entity as the replication has it now, or null if it has not touched it.
Entity *findSubject(Simulation &sim, const Mention &subject);
/// Reads an SNA without creating its entity. Gives nothing for an average over no entries, or for
/// an entity that has not been defined.
std::optional<Value> observe(Simulation &sim, const Sna &sna, Entity *subject);

} // namespace gpssc::rt
