// The vocabulary that the compiler and the runtime share, derived from the .def tables.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace gpssc {

/// A place in the model's text. Line and column count from 1; line 0 is nowhere.
struct SourceLocation {
  uint32_t line = 0;
  uint16_t column = 0;
  uint16_t file = 0;

  auto operator<=>(const SourceLocation &) const = default;
};

/// Indexes the model's names from 1.
enum class NameId : uint32_t { None };
/// A place in the model that draws random numbers.
enum class DrawSite : uint32_t { TimeTies };

/// World numbers names from here as it first needs them.
constexpr int64_t FirstNameNumber = 10000;
constexpr int MaxMatrixRank = 6;

constexpr char toUpper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c; }
constexpr char toLower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool isLetter(char c) { return toUpper(c) >= 'A' && toUpper(c) <= 'Z'; }
constexpr bool isNameCharacter(char c) { return isLetter(c) || isDigit(c) || c == '_'; }

inline std::string upperCase(std::string_view text) {
  std::string upper(text);
  std::ranges::transform(upper, upper.begin(), toUpper);
  return upper;
}

/// Finds the enumerator whose row in `table` is spelt `word`, in any letter case.
template <class Enum, class Table>
std::optional<Enum> findSpelling(const Table &table, std::string_view word) {
  for (size_t i = 0; i < std::size(table); ++i)
    if (std::ranges::equal(table[i].spelling, word, {}, toUpper, toUpper))
      return static_cast<Enum>(i);
  return std::nullopt;
}

struct Spelt {
  std::string_view spelling;
};

enum class Verb : uint8_t {
#define BLOCK(Id, ...) Id,
#define COMMAND(Id, ...) Id,
#include "gpssc/language/Statements.def"
};

enum class Presence : uint8_t { None, Optional, Required };
constexpr int BareExpression = -1, List = 1000;

struct VerbInfo {
  std::string_view spelling;
  bool isBlock;
  Presence operatorWord;
  Presence label;
  int mostOperands;
  std::string_view requiredOperands, operandMeanings;
};

inline constexpr VerbInfo Verbs[] = {
#define BLOCK(Id, Spelling, Operator, Most, Required, Meanings)                                    \
  {Spelling, true, Presence::Operator, Presence::Optional, Most, Required, Meanings},
#define COMMAND(Id, Spelling, Label, Most, Required, Meanings)                                     \
  {Spelling, false, Presence::None, Presence::Label, Most, Required, Meanings},
#include "gpssc/language/Statements.def"
};
constexpr const VerbInfo &info(Verb verb) { return Verbs[static_cast<size_t>(verb)]; }

inline std::optional<Verb> findWorldVerb(std::string_view word) {
  return findSpelling<Verb>(std::span(Verbs).first(static_cast<size_t>(Verb::Blet)), word);
}

enum class EntityKind : uint8_t {
#define ENTITY(Id, ...) Id,
#include "gpssc/language/Entities.def"
};

struct EntityKindInfo {
  std::string_view spelling, noun, definedBy;
};

inline constexpr EntityKindInfo EntityKinds[] = {
#define ENTITY(Id, Spelling, Noun, DefinedBy) {Spelling, Noun, DefinedBy},
#include "gpssc/language/Entities.def"
};
constexpr size_t EntityKindCount = std::size(EntityKinds);
constexpr const EntityKindInfo &info(EntityKind kind) {
  return EntityKinds[static_cast<size_t>(kind)];
}
constexpr bool needsDefinition(EntityKind kind) { return !info(kind).definedBy.empty(); }

enum class Attribute : uint8_t {
#define ATTRIBUTE(Id, ...) Id,
#define ATOMIC(Id, ...) Id,
#include "gpssc/language/Attributes.def"
};

struct AttributeInfo {
  std::string_view spelling, meaning;
  bool isAtomic;
  EntityKind kind;
};

inline constexpr AttributeInfo Attributes[] = {
#define ATTRIBUTE(Id, Kind, Meaning) {#Id, Meaning, false, EntityKind::Kind},
#define ATOMIC(Id, Meaning) {#Id, Meaning, true, EntityKind::Location},
#include "gpssc/language/Attributes.def"
};
constexpr const AttributeInfo &info(Attribute attribute) {
  return Attributes[static_cast<size_t>(attribute)];
}

/// How a word such as AC1, Q or Q12 divides into an SNA and the digits of an entity's number.
struct AttributeWord {
  Attribute attribute;
  std::string_view digits;
};

inline std::optional<AttributeWord> splitAttribute(std::string_view word) {
  if (const auto whole = findSpelling<Attribute>(Attributes, word))
    return AttributeWord{*whole, {}};
  const size_t stem = word.find_last_not_of("0123456789") + 1;
  const auto attribute = findSpelling<Attribute>(Attributes, word.substr(0, stem));
  if (!attribute || info(*attribute).isAtomic)
    return std::nullopt;
  return AttributeWord{*attribute, word.substr(stem)};
}

/// Whether reading the attribute takes an active transaction.
constexpr bool needsTransaction(Attribute attribute) {
  using enum Attribute;
  return attribute == P || attribute == MP || attribute == MB || attribute == A1 ||
         attribute == M1 || attribute == PR || attribute == XN1;
}

enum class Builtin : uint8_t {
#define MATH(Id) Id,
#define DISTRIBUTION(Id, Parameters) Id,
#define PROCEDURE(Id, Parameters) Id,
#include "gpssc/language/Library.def"
};

struct BuiltinInfo {
  enum Family : uint8_t { Math, Distribution, Procedure };

  std::string_view spelling, parameters;
  Family family;

  constexpr size_t arity() const { return std::ranges::count(parameters, ',') + 1; }
};

inline constexpr BuiltinInfo Builtins[] = {
#define MATH(Id) {#Id, "number", BuiltinInfo::Math},
#define DISTRIBUTION(Id, Parameters) {#Id, "stream, " Parameters, BuiltinInfo::Distribution},
#define PROCEDURE(Id, Parameters) {#Id, Parameters, BuiltinInfo::Procedure},
#include "gpssc/language/Library.def"
};
constexpr const BuiltinInfo &info(Builtin builtin) {
  return Builtins[static_cast<size_t>(builtin)];
}

/// Min and Max serve only the blocks that search.
enum class Relation : uint8_t { E, NE, L, LE, G, GE, Min, Max };
inline constexpr Spelt Relations[] = {{"E"}, {"NE"}, {"L"},   {"LE"},
                                      {"G"}, {"GE"}, {"MIN"}, {"MAX"}};
constexpr bool isExtreme(Relation relation) { return relation >= Relation::Min; }

/// What FUNAVAIL does to those who own or want the facility.
enum class Fate : uint8_t { Wait, Continue, Remove };
inline constexpr Spelt Fates[] = {{"wait"}, {"CO"}, {"RE"}};

enum class LinkOrder : uint8_t { Fifo, Lifo, Ascending, Descending };
inline constexpr Spelt LinkOrders[] = {{"FIFO"}, {"LIFO"}, {"ascending"}, {"descending"}};

/// An operand that the runtime evaluates only if and when it needs it: nothing, a positive
/// constant, or a routine.
struct Deferred {
  int64_t code = 0;

  static constexpr Deferred routine(uint32_t index) { return {-int64_t{index} - 1}; }
  constexpr bool isRoutine() const { return code < 0; }
  constexpr uint32_t routineIndex() const { return static_cast<uint32_t>(-code - 1); }
  constexpr explicit operator bool() const { return code != 0; }
};

/// Truncates toward zero, as GPSS does wherever it needs a whole number. Saturates at 2^62.
constexpr int64_t truncate(double number) {
  constexpr double Limit = 0x1p62;
  return static_cast<int64_t>(std::max(-Limit, std::min(number, Limit)));
}

} // namespace gpssc
