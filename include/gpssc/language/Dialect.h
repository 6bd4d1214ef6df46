// The dialects, as the policies that they differ in. Nothing else asks which dialect it serves.
#pragma once

#include "gpssc/language/Language.h"

namespace gpssc {

enum class Dialect : uint8_t { World, Pc, H, Classic };

struct Policies {
  enum class Syntax : uint8_t {
    /// Comments are marked, # multiplies, and an expression stands in parentheses.
    World,
    /// The same, where line numbers put the statements in order.
    NumberedWorld,
    /// A blank ends the operands, * multiplies, and values are typed.
    Fields,
    /// The same, where only a verb's first four letters count and operands start by a set column.
    Columns,
  };
  enum class Clock : uint8_t { Real, Whole, WholeUnlessFractionWritten };
  enum class OwnGenerator : uint8_t { World, H, None };

  std::string_view spelling;
  Syntax syntax;
  Clock clock;
  /// IBM's scheduler and block rules, in place of World's hand-over. See Rescan.cpp.
  bool rescans;
  /// The compiler numbers names, class by class, in place of the run as it first needs them.
  bool numbersByClass;
  OwnGenerator generator;
  /// GPSS/H's standard output in place of World's report.
  bool printsListing;
};

inline constexpr auto Dialects = [] {
  using Syntax = Policies::Syntax;
  using Clock = Policies::Clock;
  using Own = Policies::OwnGenerator;
  return std::to_array<Policies>({
      {"world", Syntax::World, Clock::Real, false, false, Own::World, false},
      {"pc", Syntax::NumberedWorld, Clock::Whole, false, false, Own::World, false},
      {"h", Syntax::Columns, Clock::Real, true, true, Own::H, true},
      {"classic", Syntax::Fields, Clock::WholeUnlessFractionWritten, true, true, Own::None, true},
  });
}();
constexpr const Policies &policiesOf(Dialect dialect) {
  return Dialects[static_cast<size_t>(dialect)];
}

/// Where names are numbered by class, parameters, savevalues and matrices come in four types, each
/// numbered apart: XH1 is not XF1. The runtime sees one kind, with the type folded into the number.
enum class CellType : uint8_t { Fullword, Halfword, Byte, Real };
constexpr int64_t CellTypeCount = 4;
/// As in PF, PH, PB and PL. A fullword matrix is MX.
constexpr std::string_view CellTypeLetters = "FHBL";

constexpr bool hasCellTypes(EntityKind kind) {
  return kind == EntityKind::Parameter || kind == EntityKind::Savevalue ||
         kind == EntityKind::Matrix;
}
/// A number below 1 stays as it is, and so invalid.
constexpr int64_t withCellType(int64_t number, CellType type) {
  return number < 1 ? number
                    : std::min<int64_t>(number, 1LL << 58) * CellTypeCount + static_cast<int>(type);
}
constexpr CellType cellTypeOf(int64_t folded) {
  return static_cast<CellType>(folded % CellTypeCount);
}

struct TypedAttributeWord : AttributeWord {
  std::optional<CellType> type;
};

/// Like splitAttribute, but also knows PH2, XL, MB and their kin. `word` is in upper case.
inline std::optional<TypedAttributeWord> splitTypedAttribute(std::string_view word) {
  const size_t stem = word.find_last_not_of("0123456789") + 1;
  const size_t type = stem == 2 ? CellTypeLetters.find(word[1]) : std::string_view::npos;
  const size_t family = stem == 2 ? std::string_view("PXM").find(word[0]) : std::string_view::npos;
  if (type != std::string_view::npos && family != std::string_view::npos && !word.starts_with("MF"))
    return {{{std::array{Attribute::P, Attribute::X, Attribute::MX}[family], word.substr(stem)},
             static_cast<CellType>(type)}};
  const std::optional<AttributeWord> plain = splitAttribute(word);
  return plain ? std::optional(TypedAttributeWord{*plain}) : std::nullopt;
}

} // namespace gpssc
