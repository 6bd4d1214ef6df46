#include "gpssc/runtime/library/Command.h"

#include <charconv>
#include <cmath>
#include <fmt/format.h>

namespace gpssc::rt {
namespace {

/// What can be given without compiling anything.
constexpr std::array RunTimeVerbs = {
    Verb::Clear,   Verb::Conduct,   Verb::Continue, Verb::Equ,        Verb::Exit,
    Verb::Initial, Verb::Logic,     Verb::Matrix,   Verb::Qtable,     Verb::Report,
    Verb::Reset,   Verb::Rmult,     Verb::Show,     Verb::Msavevalue, Verb::Start,
    Verb::Step,    Verb::Savevalue, Verb::Stop,     Verb::Storage};

class Scanner {
public:
  explicit Scanner(std::string_view text) : rest(text) {}

  char peek() {
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
    return rest.empty() ? ';' : rest[0];
  }
  bool atEnd() { return peek() == ';'; }
  bool accept(char c) { return peek() == c && !take(1).empty(); }
  void expect(char c) {
    if (!accept(c))
      refuseRest();
  }
  void expectEnd() {
    if (!atEnd())
      refuseRest();
  }
  [[noreturn]] void refuseRest() const {
    throw CommandError(rest.empty()
                           ? "the text ends too soon"
                           : fmt::format("cannot read '{}'; at run time an operand is a number, a "
                                         "string, a name or an SNA, not an expression",
                                         rest));
  }

  std::string_view take(size_t length) {
    const std::string_view taken = rest.substr(0, length);
    rest.remove_prefix(taken.size());
    return taken;
  }
  std::string takeWord() {
    peek();
    return upperCase(take(std::ranges::find_if_not(rest, isNameCharacter) - rest.begin()));
  }

  double number() {
    peek();
    accept('+');
    double value = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
    if (error != std::errc() || !std::isfinite(value))
      refuseRest();
    take(end - rest.data());
    return value;
  }

  std::string string() {
    std::string text;
    for (;;) {
      const size_t quote = rest.find('"');
      if (quote == std::string_view::npos)
        throw CommandError("a string has no closing quote");
      text += take(quote);
      take(1);
      if (!rest.starts_with('"'))
        return text;
      text += take(1);
    }
  }

  /// The label, if there is one, and the verb.
  std::pair<std::string, std::optional<Verb>> head() {
    std::string word = takeWord();
    if (const std::optional<Verb> verb = findWorldVerb(word))
      return {"", verb};
    return {std::move(word), findWorldVerb(takeWord())};
  }

private:
  std::string_view rest;
};

class Parser : Scanner {
public:
  Parser(const Model &model, std::string_view text) : Scanner(text), model(model) {}

  Command command() {
    Command result;
    const auto [label, verb] = head();
    if (!verb)
      throw CommandError("this is not a GPSS command");
    const VerbInfo &about = info(result.verb = *verb);
    // Where the compiler numbers names, only it can define and set things.
    if (!std::ranges::count(RunTimeVerbs, *verb) ||
        (model.info.policies().numbersByClass && needsPlainBody(result)))
      throw CommandError(
          fmt::format("{} cannot be given at run time; put it in the model", about.spelling));
    if (!label.empty())
      result.label = name(label);
    if (about.label == Presence::Required && result.label == NameId::None)
      throw CommandError(fmt::format("{} needs a label", about.spelling));
    if (result.label != NameId::None && model.info[result.label].block)
      throw CommandError(fmt::format("{} is a block's label", label));
    if (about.operatorWord == Presence::Required)
      result.operatorWord = takeWord();

    if (!atEnd()) {
      do {
        result.operands.push_back(operand());
        if (result.operands.size() == 1 && about.isBlock && (peek() == '+' || peek() == '-'))
          result.operands[0].sign = take(1)[0];
      } while (accept(','));
    }
    expectEnd();
    if (std::ssize(result.operands) > std::abs(about.mostOperands))
      throw CommandError(fmt::format("{} has too many operands", about.spelling));
    for (const char letter : about.requiredOperands)
      if (!result.has(letter - 'A'))
        throw CommandError(fmt::format("{} needs operand {}", about.spelling, letter));
    return result;
  }

  Sna wholeSna() {
    if (accept('&')) {
      const Sna variable{Attribute::X, {EntityKind::Location, name('&' + takeWord())}};
      expectEnd();
      return variable;
    }
    const std::string word = takeWord();
    const std::optional<Sna> result = sna(word);
    if (!result)
      throw CommandError("this is not an SNA such as QT$Line, FR1 or AC1");
    expectEnd();
    return *result;
  }

private:
  static constexpr int MaxNesting = 32;

  NameId name(std::string_view spelling) const {
    const NameId found = model.findName(spelling);
    if (found == NameId::None)
      throw CommandError(fmt::format("the model has no name {}", spelling));
    return found;
  }

  /// Takes a name or a number, and finds what the model knows of that entity.
  void subject(Mention &subject, std::string_view specifier, std::optional<CellType> type) const {
    const ModelInfo &about = model.info;
    if (!specifier.empty() && isDigit(specifier[0]))
      subject.number = truncate(numericPrefix(specifier));
    else
      subject.name = name(specifier);
    const bool isTyped = about.foldsCellType(subject.kind);
    const Mention *best = nullptr;
    for (const Mention &mention : about.mentions) {
      const bool matches = subject.number
                               ? about.writtenNumber(mention.kind, mention.number) == subject.number
                               : subject.name != NameId::None && mention.name == subject.name;
      // With no type given, a fullword comes before any other.
      const CellType found = cellTypeOf(mention.number);
      if (mention.kind == subject.kind && matches &&
          (!isTyped || (type ? found == type : !best || found == CellType::Fullword)))
        best = &mention;
    }
    if (best)
      subject = *best;
    else if (isTyped)
      subject.number = withCellType(subject.number, type.value_or(CellType::Fullword));
  }

  std::optional<Sna> sna(std::string_view word) {
    const bool hasTypes = model.info.policies().numbersByClass;
    const std::optional<TypedAttributeWord> split = splitTypedAttribute(word);
    if (!split || (split->type && !hasTypes && !word.starts_with("MB")))
      return std::nullopt;
    Sna result{split->type && !hasTypes ? Attribute::MB : split->attribute};
    const AttributeInfo &about = info(result.attribute);
    result.subject.kind = about.kind;
    const bool isBracketed = hasTypes && peek() == '(' && result.attribute != Attribute::MX;
    if (!about.isAtomic && split->digits.empty() && peek() != '$' && !isBracketed)
      throw CommandError(fmt::format("{0} needs an entity, as in {0}1 or {0}$Name; in a shell, "
                                     "put it in single quotes so that the $ survives",
                                     word));
    if (needsTransaction(result.attribute) || result.attribute == Attribute::RN)
      throw CommandError(fmt::format("{} has a value only inside a block", about.spelling));
    if (about.isAtomic)
      return result;
    if (split->digits.empty()) {
      take(1);
      subject(result.subject, takeWord(), split->type);
      if (isBracketed)
        expect(')');
    } else {
      subject(result.subject, split->digits, split->type);
    }
    if (result.attribute == Attribute::MX) {
      expect('(');
      result.row = truncate(number());
      expect(',');
      result.column = truncate(number());
      expect(')');
    }
    return result;
  }

  Command::Operand operand(int depth = 0) {
    if (depth > MaxNesting)
      throw CommandError("the operand is nested too deeply");
    if (atEnd() || peek() == ',')
      return {};
    if (accept('"'))
      return {string()};
    if (accept('(')) {
      Command::Operand inner = operand(depth + 1);
      expect(')');
      return inner;
    }
    if (!isLetter(peek()))
      return {number()};
    std::string word = takeWord();
    if (const std::optional<Sna> attribute = sna(word))
      return {*attribute};
    if (!accept('('))
      return {Command::Word{word}};
    Command::Call call{word, {}};
    if (!accept(')')) {
      do
        call.arguments.push_back(operand(depth + 1));
      while (accept(','));
      expect(')');
    }
    return {std::move(call)};
  }

  const Model &model;
};

} // namespace

bool Command::isWord(size_t index, std::string_view word) const {
  const Word *operand = has(index) ? std::get_if<Word>(&operands[index].form) : nullptr;
  return operand && operand->spelling == word;
}

Command parseCommand(const Model &model, std::string_view text) {
  return Parser(model, text).command();
}

bool isComment(std::string_view text) {
  Scanner scanner(text);
  return scanner.atEnd() || scanner.peek() == '*';
}

std::optional<std::string> nameDefinedBy(std::string_view text) {
  const auto [label, verb] = Scanner(text).head();
  const std::optional<TypedAttributeWord> sna = splitTypedAttribute(label);
  if (!verb || info(*verb).label != Presence::Required || label.empty() || !isLetter(label[0]) ||
      (sna && !sna->type))
    return std::nullopt;
  return label;
}

std::optional<std::string> fileIncludedBy(std::string_view text) {
  Scanner scanner(text);
  if (scanner.head().second != Verb::Include)
    return std::nullopt;
  if (!scanner.accept('"'))
    throw CommandError("INCLUDE needs a file's name in double quotes");
  std::string path = scanner.string();
  scanner.expectEnd();
  return path;
}

Sna parseSna(const Model &model, std::string_view text) { return Parser(model, text).wholeSna(); }

std::optional<double> parseNumber(std::string_view text) {
  if (text.starts_with('+'))
    text.remove_prefix(1);
  double value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || stop != text.data() + text.size() || !std::isfinite(value))
    return std::nullopt;
  return value;
}

} // namespace gpssc::rt
