// The text of an RTF document, after Microsoft's RTF specification 1.9.1. Bytes written as \'hh are
// in the code page of the current font's character set, which World's files often contradict in
// \ansicpg.
#include "gpssc/compiler/source/Source.h"

#include <iconv.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/ConvertUTF.h>
#include <map>

namespace gpssc {
namespace {

constexpr std::string_view Replacement = "\xEF\xBF\xBD";

/// 0 where the document's own code page applies.
int codePageOfCharset(int charset) {
  static const std::map<int, int> pages = {
      {0, 1252},   {128, 932},  {129, 949},  {134, 936},  {136, 950},  {161, 1253}, {162, 1254},
      {163, 1258}, {177, 1255}, {178, 1256}, {186, 1257}, {204, 1251}, {222, 874},  {238, 1250}};
  const auto page = pages.find(charset);
  return page == pages.end() ? 0 : page->second;
}

void appendDecoded(std::string &text, std::string bytes, int codePage) {
  iconv_t converter = iconv_open("UTF-8", ("CP" + std::to_string(codePage)).c_str());
  if (std::bit_cast<intptr_t>(converter) == -1) {
    text += Replacement;
    return;
  }
  std::string decoded(4 * bytes.size(), '\0');
  char *input = bytes.data(), *output = decoded.data();
  size_t inputLeft = bytes.size(), outputLeft = decoded.size();
  while (iconv(converter, &input, &inputLeft, &output, &outputLeft) == ~size_t{0} && inputLeft) {
    output = std::ranges::copy(Replacement, output).out;
    outputLeft -= Replacement.size();
    ++input;
    --inputLeft;
  }
  iconv(converter, nullptr, nullptr, &output, &outputLeft);
  iconv_close(converter);
  text.append(decoded.data(), output);
}

class Reader {
public:
  explicit Reader(std::string_view rtf) : rest(rtf) {}

  std::string read() {
    do {
      const char c = take();
      if (c == '{') {
        enclosing.push_back(state);
        fallbackLeft = 0;
      } else if (c == '}') {
        flush();
        state = enclosing.back();
        enclosing.pop_back();
        fallbackLeft = 0;
      } else if (c == '\\') {
        control();
      } else if (c != '\r' && c != '\n') {
        putByte(c);
      }
    } while (!enclosing.empty());
    return std::move(text);
  }

private:
  /// What a group restores when it ends.
  struct State {
    bool hidden = false;
    int font = 0;
    /// How many characters stand in for each \u, for readers that lack it.
    int fallbackLength = 1;
  };

  char take() {
    if (rest.empty() || rest.front() == '\0')
      throw SourceError("its text is cut short");
    const char c = rest.front();
    rest = rest.drop_front();
    return c;
  }

  void control() {
    const llvm::StringRef word = rest.take_while(isLetter);
    if (word.empty()) {
      symbol(take());
      return;
    }
    rest = rest.drop_front(word.size());
    int parameter = 0;
    if (rest.starts_with("-") || (!rest.empty() && isDigit(rest.front())))
      static_cast<void>(rest.consumeInteger(10, parameter));
    rest.consume_front(" ");
    command(word, parameter);
  }

  void symbol(char c) {
    if (c == '\'') {
      const char high = take(), low = take();
      if (uint8_t byte = 0; llvm::tryGetHexFromNibbles(high, low, byte))
        putByte(static_cast<char>(byte));
    } else if (c == '*') {
      state.hidden = true;
    } else if (c == '\r' || c == '\n') {
      putText("\n");
    } else if (c == '~' || c == '_') {
      putText(c == '~' ? " " : "-");
    } else if (c == '\\' || c == '{' || c == '}') {
      putByte(c);
    }
  }

  void command(llvm::StringRef word, int parameter) {
    const auto character = llvm::StringSwitch<std::string_view>(word)
                               .Cases({"par", "line", "row", "page", "sect"}, "\n")
                               .Cases({"tab", "cell"}, "\t")
                               .Cases({"enspace", "emspace", "qmspace"}, " ")
                               .Case("bullet", "\u2022")
                               .Case("endash", "\u2013")
                               .Case("emdash", "\u2014")
                               .Case("lquote", "\u2018")
                               .Case("rquote", "\u2019")
                               .Case("ldblquote", "\u201C")
                               .Case("rdblquote", "\u201D")
                               .Default("");
    if (!character.empty()) {
      putText(character);
    } else if (word == "u") {
      putUnit(static_cast<llvm::UTF16>(parameter));
    } else if (word == "uc") {
      state.fallbackLength = std::max(parameter, 0);
    } else if (word == "f" || word == "deff" || word == "plain") {
      flush();
      defaultFont = word == "deff" ? parameter : defaultFont;
      state.font = word == "f" ? parameter : defaultFont;
    } else if (word == "fcharset") {
      fontPages[state.font] = codePageOfCharset(parameter);
    } else if (word == "ansicpg") {
      documentPage = parameter;
    } else if (word == "bin") {
      rest = rest.substr(std::max(parameter, 0));
    } else if (llvm::is_contained({"fonttbl", "colortbl", "stylesheet", "info", "pict", "object",
                                   "header", "footer", "footnote", "pntext", "listtext"},
                                  word)) {
      state.hidden = true;
    }
  }

  /// Whether the next character is part of the text.
  bool isWanted() { return fallbackLeft ? (--fallbackLeft, false) : !state.hidden; }

  void putByte(char byte) {
    if (!isWanted())
      return;
    flushUnits();
    // An ASCII byte can be the second half of a double-byte character.
    (bytes.empty() && llvm::isASCII(byte) ? text : bytes) += byte;
  }

  void putText(std::string_view characters) {
    if (!isWanted())
      return;
    flush();
    text += characters;
  }

  void putUnit(llvm::UTF16 unit) {
    fallbackLeft = state.fallbackLength;
    if (state.hidden)
      return;
    flushBytes();
    units.push_back(unit);
  }

  void flushBytes() {
    const int fontPage = bytes.empty() ? 0 : fontPages[state.font];
    if (!bytes.empty())
      appendDecoded(text, std::exchange(bytes, {}), fontPage ? fontPage : documentPage);
  }
  void flushUnits() {
    if (units.empty())
      return;
    std::string decoded;
    text += llvm::convertUTF16ToUTF8String(units, decoded) ? decoded : Replacement;
    units.clear();
  }
  void flush() {
    flushBytes();
    flushUnits();
  }

  llvm::StringRef rest;
  State state;
  std::vector<State> enclosing;
  std::map<int, int> fontPages;
  int documentPage = 1252, defaultFont = 0, fallbackLeft = 0;
  /// At most one of these holds characters that are yet to be decoded.
  std::string bytes;
  std::vector<llvm::UTF16> units;
  std::string text;
};

} // namespace

std::string rtfToText(std::string_view rtf) { return Reader(rtf).read(); }

} // namespace gpssc
