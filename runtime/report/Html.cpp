#include "gpssc/runtime/report/Html.h"

#include "gpssc/runtime/report/Wording.h"

#include <boost/nowide/utf/utf.hpp>
#include <cmath>

namespace gpssc::rt {
namespace {

constexpr std::string_view Style = R"css(
:root { --ink: #1b2430; --soft: #5b6675; --rule: #dfe3e9; --wash: #f4f6f9; --accent: #1f6fb2; }
* { box-sizing: border-box; print-color-adjust: exact; -webkit-print-color-adjust: exact; }
body { max-width: 1160px; margin: 0 auto; padding: 36px 24px 48px; color: var(--ink);
  background: #fff; font: 14px/1.5 system-ui, sans-serif; }
header { border-bottom: 2px solid var(--ink); padding-bottom: 12px; margin-bottom: 20px; }
h1 { margin: 0; font-size: 28px; line-height: 1.2; overflow-wrap: anywhere; }
h2 { margin: 44px 0 12px; padding-bottom: 4px; font-size: 21px; border-bottom: 1px solid var(--ink); }
h3, summary { margin: 30px 0 8px; font-size: 16px; font-weight: 600; break-after: avoid; }
h4 { margin: 16px 0 4px; font-size: 14px; break-after: avoid; }
summary { cursor: pointer; }
p { margin: 6px 0; }
header p, .soft, footer { color: var(--soft); }
h3 + .soft { margin-top: -6px; break-after: avoid; }
footer { margin-top: 44px; font-size: 12px; }
a { color: var(--accent); }
nav a { margin-right: 12px; white-space: nowrap; }
pre, .source { font: 12px/1.5 ui-monospace, "DejaVu Sans Mono", Consolas, monospace; }
pre { margin: 0; overflow-x: auto; }
.box { margin: 12px 0; padding: 10px 14px; border-left: 4px solid #c5ccd6; background: var(--wash);
  border-radius: 0 6px 6px 0; overflow-wrap: anywhere; }
.box.good { border-color: #1a8a66; background: #ecf8f3; }
.box.warning { border-color: #d99400; background: #fff8e6; }
.box.error { border-color: #c23b2e; background: #fdf0ee; white-space: pre-wrap; }
.journal { max-height: 420px; overflow: auto; }
.tiles { display: flex; flex-wrap: wrap; gap: 12px; margin: 16px 0; }
.tiles div { flex: 1 1 140px; padding: 10px 14px; background: var(--wash); border-radius: 6px; }
.tiles dt { color: var(--soft); font-size: 12px; }
.tiles dd { margin: 0; font-size: 21px; font-weight: 600; overflow-wrap: anywhere; }
.figures { display: grid; gap: 14px; margin-top: 10px;
  grid-template-columns: repeat(auto-fill, minmax(min(100%, 440px), 1fr)); }
figure { margin: 0; padding: 10px 12px 6px; border: 1px solid var(--rule); border-radius: 6px;
  break-inside: avoid; min-width: 0; }
figcaption { overflow-wrap: anywhere; }
figcaption span { margin-left: 6px; color: var(--soft); font-size: 12px; }
.legend { font-size: 12px; text-align: center; }
.legend span { margin: 0 7px; white-space: nowrap; }
.legend i { display: inline-block; width: 14px; height: 4px; margin: 0 5px 3px 0; background: currentColor; }
svg { display: block; width: 100%; height: auto; }
svg text { font-size: 11px; fill: var(--soft); text-anchor: middle; }
svg .end { text-anchor: end; }
svg .start { text-anchor: start; }
svg .dark { fill: var(--ink); }
svg .light { fill: #fff; }
.grid { stroke: #e9ecf1; }
.axis { stroke: #98a2b0; }
.line, .whisker, .mark, .ring { fill: none; stroke: currentColor; stroke-linejoin: round; }
.line { stroke-width: 1.3; }
.whisker { stroke-width: 1.2; }
.mark { color: var(--ink); stroke-dasharray: 4 3; }
.ring { color: #c23b2e; stroke-width: 2; }
.area { fill: currentColor; opacity: .16; }
.solid { fill: currentColor; }
figure rect.solid { fill-opacity: .68; }
.cloud { stroke: currentColor; stroke-width: 4; stroke-linecap: round; }
.shade { fill: #8a94a3; opacity: .16; }
.s0 { color: #1f6fb2; } .s1 { color: #d9640f; } .s2 { color: #1a8a66; } .s3 { color: #b8479a; }
.s4 { color: #c79a00; } .s5 { color: #4fb0dd; } .s6 { color: #6a4fb8; } .s7 { color: #454d59; }
.parts { display: flex; flex-wrap: wrap; gap: 0 40px; font-size: 12px; }
.parts td { padding-block: 1px; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 4px 12px; text-align: right; border-bottom: 1px solid var(--rule); }
td { white-space: nowrap; }
thead th { color: var(--soft); font-size: 12px; font-weight: 600; vertical-align: bottom;
  border-bottom-color: #98a2b0; }
tbody th { text-align: left; background: var(--wash); break-after: avoid; }
tbody th span { margin-left: 6px; color: var(--soft); font-weight: 400; }
tr { break-inside: avoid; }
.wide { width: 100%; }
.named :is(td, th):first-child, .words { text-align: left; }
.words { white-space: normal; overflow-wrap: anywhere; }
.best td { background: #ecf8f3; font-weight: 600; }
.meter { width: 60%; }
.meter svg { height: 14px; background: #e9ecf1; border-radius: 3px; }
.source td { padding: 0 10px; border: 0; vertical-align: top; }
.source th { padding: 2px 10px; font-family: system-ui, sans-serif; }
.source .number { color: #7b8594; border-left: 1px solid var(--rule); }
.source .entries { min-width: 130px;
  background: linear-gradient(to left, #cfe2f3 var(--share), transparent var(--share)); }
.source .code { width: 100%; text-align: left; white-space: pre-wrap; overflow-wrap: anywhere; }
.source .idle { color: #b3541e; }
.source .faulty { background: #fbdcd7; }
.source i { color: #66758a; font-style: normal; }
@media print {
  body { max-width: none; padding: 0; font-size: 11px; }
  nav { display: none; }
  th, td { padding: 2px 5px; }
  thead th { font-size: 9px; }
  pre, .source { font-size: 9px; white-space: pre-wrap; }
  .scroll, .journal { overflow: visible; max-height: none; }
  .figures { grid-template-columns: 1fr 1fr; }
  .parts, .legend, figcaption span { font-size: 10px; }
}
)css";

constexpr std::string_view Replacement = "\uFFFD";

/// The controls other than tab and line feed, and the noncharacters.
bool isForbidden(uint32_t c) {
  return (c < ' ' && c != '\t' && c != '\n') || (c >= 0x7F && c <= 0x9F) ||
         (c >= 0xFDD0 && c <= 0xFDEF) || (c & 0xFFFE) == 0xFFFE;
}

void addCode(Html &page, std::string_view line) {
  const size_t first = line.find_first_not_of(" \t");
  const bool isRemark = first != std::string_view::npos && line[first] == '*';
  const size_t comment = isRemark ? first : commentStart(line);
  page.add("<td class=code>{}", line.substr(0, comment));
  if (comment < line.size())
    page.add("<i>{}</i>", line.substr(comment));
}

} // namespace

std::string escapeHtml(std::string_view text) {
  namespace utf = boost::nowide::utf;
  std::string escaped;
  for (auto next = text.begin(); next != text.end();) {
    const auto start = next;
    switch (const utf::code_point c = utf::utf_traits<char>::decode(next, text.end())) {
    case '&': escaped += "&amp;"; break;
    case '<': escaped += "&lt;"; break;
    case '>': escaped += "&gt;"; break;
    case '"': escaped += "&quot;"; break;
    case '\'': escaped += "&#39;"; break;
    case utf::illegal:
    case utf::incomplete:
      escaped += Replacement;
      next = start + 1;
      break;
    default: escaped += isForbidden(c) ? Replacement : std::string_view(start, next);
    }
  }
  return escaped;
}

void addFigures(Html &page, std::string_view heading, std::string_view explanation,
                const Html &figures) {
  if (!figures.empty())
    page.add("<h3>{}</h3>\n<p class=soft>{}</p>\n<div class=figures>\n{}</div>\n", heading,
             explanation, figures);
}

void addOmission(Html &page, uint64_t count, std::string_view what, std::string_view remedy) {
  if (count)
    page.add("<p class=soft>Left out: {} more {}. {}</p>\n", grouped(static_cast<int64_t>(count)),
             what, remedy);
}

void addSource(Html &page, std::span<const SourceText> files, const Margin &margin, Lines lines) {
  int64_t most = 1;
  bool hasCounts = false;
  for (const auto &[place, counts] : margin) {
    most = std::max(most, counts.entries);
    hasCounts |= counts.isBlock;
  }
  page.add("<table class='source wide'>");
  if (hasCounts)
    page.add("<thead><tr><th>Entries<th>Current<th>Line<th></thead>");
  page.add("<tbody>\n");
  for (uint32_t file = 0; file < files.size(); ++file) {
    if (files.size() > 1)
      page.add("<tr><th colspan={}>{}\n", hasCounts ? 4 : 2, files[file].path);
    for (uint32_t line = 1; line <= files[file].lines.size(); ++line) {
      const auto found = margin.find({file, line});
      if (found == margin.end() && lines == Lines::InMargin)
        continue;
      const LineCounts counts = found == margin.end() ? LineCounts() : found->second;
      page.add("<tr class='{}'>", counts.isFaulty ? "faulty" : "");
      if (counts.isBlock)
        page.add("<td class='entries{}' style='--share:{:.0f}%'>{}<td>{}",
                 counts.entries ? "" : " idle",
                 100 * static_cast<double>(counts.entries) / static_cast<double>(most),
                 grouped(counts.entries), counts.current ? grouped(counts.current) : "");
      else if (hasCounts)
        page.add("<td><td>");
      page.add("<td class=number>{}", line);
      addCode(page, files[file].lines[line - 1]);
      page.add("\n");
    }
  }
  page.add("</table>\n");
}

void writePage(std::string_view title, std::string_view subtitle, const Html &body,
               std::FILE *output) {
  const bool hasLostCharacters = body.text().find(Replacement) != std::string_view::npos;
  fmt::print(output, R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<header><h1>{0}</h1><p>{2}</p></header>
{3}<footer>Made by gpssc.{4}</footer>
</body>
</html>
)",
             escapeHtml(title), Style, escapeHtml(subtitle), body.text(),
             hasLostCharacters ? " \uFFFD stands for a control character or a byte that is not "
                                 "UTF-8; save the model as UTF-8 to see its letters."
                               : "");
}

std::string rounded(double number) {
  if (std::isnan(number))
    return "–";
  if (const double size = std::abs(number); size >= 1e4 && size < 1e9)
    return grouped(std::llround(number));
  return fmt::format("{:.5g}", number + 0.0);
}

std::string grouped(int64_t number) {
  return (number < 0 ? "-" : "") + fmt::to_string(fmt::group_digits(std::abs(number)));
}

} // namespace gpssc::rt
