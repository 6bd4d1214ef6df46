#include "gpssc/compiler/syntax/Scanner.h"

#include <charconv>

namespace gpssc {

size_t findOutside(std::string_view text, std::string_view ends) {
  int depth = 0;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\n' || (!quote && depth <= 0 && ends.find(c) != std::string_view::npos))
      return i;
    if (quote ? c == quote : c == '\'' || c == '"')
      quote = quote ? '\0' : c;
    else if (!quote)
      depth += (c == '(') - (c == ')');
  }
  return text.size();
}

void Scanner::Nesting::deepen() {
  constexpr unsigned MaxDepth = 1000;
  if (++scanner.depth > MaxDepth)
    scanner.fail(scanner.location(), diag::NestedTooDeep, MaxDepth);
}

SourceLocation Scanner::location() const {
  const size_t column = std::min<size_t>(position.offset - position.lineStart + 1, 0xFFFF);
  return {position.line, static_cast<uint16_t>(column), file};
}

bool Scanner::startsWith(std::string_view prefix) const {
  return std::ranges::equal(text.substr(position.offset, prefix.size()), prefix, {}, toUpper);
}

std::string_view Scanner::operandText(Position start) const {
  const std::string_view rest = text.substr(start.offset);
  return rest.substr(0, findOutside(rest, ", \t;"));
}

bool Scanner::atStatementEnd() const { return peek() == '\n' || peek() == ';'; }

void Scanner::advance(size_t count) {
  for (; count && !atEnd(); --count) {
    // The end of the file counts as the end of its last line, so that a message can show a line.
    if (text[position.offset++] == '\n' && !atEnd()) {
      position.lineStart = position.offset;
      ++position.line;
    }
  }
}

/// Text that is pasted from a word processor or a web page brings other spaces along.
size_t Scanner::blankLength() const {
  static constexpr std::string_view Blanks[] = {" ",      "\t",     "\f",     "\v",     "\xA0",
                                                "\u00A0", "\u2002", "\u2003", "\u2007", "\u2009",
                                                "\u200B", "\u202F", "\u3000", "\uFEFF"};
  if (peek() > ' ' && peek() <= '~')
    return 0;
  for (const std::string_view blank : Blanks)
    if (startsWith(blank))
      return blank.size();
  return 0;
}

bool Scanner::skipBlanks() {
  const size_t start = position.offset;
  while (!atEnd()) {
    if (const size_t length = blankLength()) {
      advance(length);
    } else if (!fields && startsWith("/*")) {
      const size_t end = text.find("*/", position.offset + 2);
      const SourceLocation opening = location();
      advance(end == std::string_view::npos ? text.size() : end + 2 - position.offset);
      if (end == std::string_view::npos)
        fail(opening, diag::UnclosedComment);
    } else if (inPlus && (peek() == '\n' || startsWith("//"))) {
      skipLine();
    } else {
      break;
    }
  }
  return position.offset != start;
}

void Scanner::skipLine() {
  if (!atEnd())
    advance(text.find('\n', position.offset) + 1 - position.offset);
}

bool Scanner::accept(char c) {
  skipBlanks();
  if (peek() != c)
    return false;
  advance();
  return true;
}

bool Scanner::acceptKeyword(std::string_view keyword) {
  const Position start = position;
  skipBlanks();
  if (word().text == keyword)
    return true;
  position = start;
  return false;
}

void Scanner::expect(char c, std::optional<Position> opening) {
  if (!accept(c))
    failExpecting(fmt::format("'{}'", c), opening);
}

/// Text that is pasted from lecture notes in Russian has these inside its verbs.
std::pair<char, size_t> Scanner::lookAlike() const {
  constexpr std::string_view Latin = "ABEKMHOPCTYXIAEKOPCYXI";
  constexpr std::string_view Cyrillic = "АВЕКМНОРСТУХІаекорсухі";
  for (size_t i = 0; static_cast<unsigned char>(peek()) > 0x7F && i < Latin.size(); ++i)
    if (startsWith(Cyrillic.substr(2 * i, 2)))
      return {Latin[i], 2};
  return {0, 0};
}

ast::Word Scanner::word() {
  ast::Word result{"", location()};
  const Position start = position;
  bool hasLookAlikes = false;
  if (!isLetter(peek()) && !lookAlike().first)
    return result;
  for (;;) {
    const auto [letter, length] = lookAlike();
    if (!letter && !isNameCharacter(peek()))
      break;
    result.text += letter ? letter : toUpper(peek());
    hasLookAlikes |= letter != 0;
    advance(letter ? length : 1);
  }
  if (static_cast<unsigned char>(peek()) > 0x7F && !blankLength()) {
    // A word that is simply in Cyrillic is not a name, but may be a comment.
    if (!isLetter(text[start.offset])) {
      position = start;
      return {"", result.location};
    }
    fail(location(), diag::NotAscii);
  }
  if (hasLookAlikes)
    diagnostics.report(result.location, diag::LookAlikes, result.text);
  return result;
}

ast::Word Scanner::expectWord(std::string_view what) {
  ast::Word result = word();
  if (!result)
    failExpecting(what);
  return result;
}

ast::Expression Scanner::number() {
  ast::Expression result{ast::Expression::Number, location()};
  const char *start = text.data() + position.offset;
  const auto [end, error] = std::from_chars(start, text.data() + text.size(), result.number);
  if (error != std::errc())
    fail(location(), diag::NumberTooLarge);
  result.isInteger = std::all_of(start, end, isDigit);
  advance(end - start);
  return result;
}

ast::Expression Scanner::string() {
  ast::Expression result{ast::Expression::String, location()};
  const char quote = peek();
  for (advance(); peek() != quote || peek(1) == quote; advance(peek() == quote ? 2 : 1)) {
    if (peek() == '\n')
      fail(result.location, diag::UnclosedString);
    result.text += peek();
  }
  advance();
  return result;
}

void Scanner::failExpecting(std::string_view what, std::optional<Position> opening) {
  if (static_cast<unsigned char>(peek()) > 0x7F && !blankLength())
    fail(location(), diag::NotAscii);
  const SourceLocation where = location();
  std::string found = fmt::format("'{}'", peek());
  if (atEnd())
    found = "the end of the file";
  else if (peek() == '\n')
    found = "the end of the line";
  else if (blankLength())
    found = "a blank";
  else if (peek() < ' ')
    found = fmt::format("control character {}", static_cast<int>(peek()));
  else if (isLetter(peek()))
    found = word().text;
  const Diagnostics::Reported reported = diagnostics.report(where, diag::Expected, what, found);
  if (opening) {
    Scanner earlier = *this;
    earlier.position = *opening;
    reported.note(earlier.location(), diag::OpenedHere, earlier.peek());
  }
  throw SyntaxError();
}

} // namespace gpssc
