// Writing a page that needs no other file and runs no script.
#pragma once

#include "gpssc/runtime/common/ModelInfo.h"

#include <cstdio>
#include <fmt/format.h>
#include <map>

namespace gpssc::rt {

/// Valid UTF-8 that means only itself, between tags or in a quoted attribute. Bytes that are not
/// UTF-8, and characters that HTML forbids, become U+FFFD.
std::string escapeHtml(std::string_view text);

/// Markup can come only from a literal format or from another Html. Every other text is escaped.
class Html {
  template <class T> static decltype(auto) harmless(const T &value) {
    if constexpr (std::is_arithmetic_v<T>)
      return (value);
    else if constexpr (std::is_same_v<T, Html>)
      return (value.markup);
    else
      return escapeHtml(value);
  }
  template <class T> using Harmless = decltype(harmless(std::declval<const T &>()));

public:
  template <class... Values>
  void add(fmt::format_string<Harmless<Values>...> format, const Values &...values) {
    fmt::format_to(std::back_inserter(markup), format, harmless(values)...);
  }
  bool empty() const { return markup.empty(); }
  std::string_view text() const { return markup; }

private:
  std::string markup;
};

/// A heading and a grid of figures, or nothing if there are none.
void addFigures(Html &page, std::string_view heading, std::string_view explanation,
                const Html &figures);

/// Says that a table or list is cut short.
void addOmission(Html &page, uint64_t count, std::string_view what, std::string_view remedy);

/// What a listing shows beside one line of the source.
struct LineCounts {
  int64_t entries = 0, current = 0;
  bool isBlock = false, isFaulty = false;
};
/// By file and line.
using Margin = std::map<std::pair<uint32_t, uint32_t>, LineCounts>;
enum class Lines : uint8_t { All, InMargin };
void addSource(Html &page, std::span<const SourceText> files, const Margin &margin, Lines lines);

void writePage(std::string_view title, std::string_view subtitle, const Html &body,
               std::FILE *output);

/// To five digits, but with every digit of the whole part up to a thousand million.
std::string rounded(double number);
/// Such as "12,345".
std::string grouped(int64_t number);

} // namespace gpssc::rt
