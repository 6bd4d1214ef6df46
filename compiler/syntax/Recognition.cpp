// Tells which dialect a model is written in, from the first kind of evidence that it shows. Only
// labels, verbs and operands count: comments and picture lines can hold anything.
#include "gpssc/compiler/syntax/FieldLines.h"
#include "gpssc/compiler/syntax/Parser.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>
#include <set>

namespace gpssc {
namespace {

using llvm::StringRef;

struct Fields {
  uint32_t line;
  std::string label, verb, operands, comment;
};

/// In order of precedence.
enum Evidence : uint8_t { OnlyWorld, OnlyH, LectureNotes, Frame, Ibm, Spread, EvidenceCount };

/// A rule's patterns are matched against the whole verb and anywhere in the operands.
struct Rule {
  Evidence evidence;
  const char *verb, *operands, *description;
};

constexpr Rule Rules[] = {
    {OnlyWorld,
     "PROCEDURE|EXPERIMENT|INCLUDE|INTEGRATE|INTEGRATION|CONDUCT|ADOPT|PLUS|OPEN|SEEK|READ|WRITE",
     ".*", ""},
    {OnlyWorld, ".*", "[A-Z0-9_)] *#|\"", ""},
    {OnlyH, "B?LET|B?PUTPIC|B?GETLIST|FILEDEF|INTEGER|REAL|V?CHAR|DO|IF|STARTMACRO|OPERCOL", ".*",
     "a statement that only GPSS/H has"},
    {OnlyH, ".*", "(^|[^A-Z0-9_) ])&[A-Z]", "an ampervariable"},
    {OnlyH, ".*", "(^|[^A-Z0-9_$])(RV(EXPO|NORM|TRI)\\(|FRN[0-9(]|XID1)",
     "a function that only GPSS/H has"},
    {OnlyH, ".*", "(^|[^A-Z0-9_$])([FNQRSVW]|[PXM][BFHLX]?|[CFQST][ACHMNRTXZBDEF]|BV|L[RS])\\(",
     "an SNA with its entity in parentheses"},
    {LectureNotes, "SEIZE?", ",[QL]$", "SEIZE with Q or L"},
    {Ibm, "STORAGE|INITIAL", "^[^(\"]*/|^S[$0-9].*,", "a list"},
    {Ibm, ".*", "(^|[^A-Z0-9_$])(XH[$*]|MH[$*0-9])|[0-9]P[BFHL](,|$)", "a typed cell"},
    {Ibm, "SAVEVALUE|MSAVEVALUE|ASSIGN", ",.*,[XMP]?H$", "a typed cell"},
    {Spread, "GENERATE|ADVANCE", "^[^,(]+,[^,0]", ""},
};

class Recogniser {
public:
  explicit Recogniser(const SourceText &source) {
    for (const Rule &rule : Rules)
      patterns.emplace_back(llvm::Regex(fmt::format("^({})$", rule.verb)),
                            llvm::Regex(rule.operands));
    size_t linesToSkip = 0;
    for (uint32_t number = 1; number <= source.lines.size() && !found[OnlyWorld]; ++number) {
      if (linesToSkip)
        --linesToSkip;
      else if (const std::optional<Fields> fields = split(number, source.lines[number - 1]))
        linesToSkip = examine(*fields);
    }
    for (const auto &[line, word] : suspects)
      if (!labels.contains(word))
        note(Ibm, line, word[0] == 'K' ? "a K constant" : "a typed cell");
  }

  Recognition decide() const {
    constexpr std::array Meaning{Dialect::World, Dialect::H, Dialect::Classic, Dialect::H,
                                 Dialect::Classic};
    for (size_t evidence = OnlyWorld; evidence <= Ibm; ++evidence) {
      if (const std::optional<Finding> &finding = found[evidence])
        return {Meaning[evidence], finding->line,
                evidence == OnlyWorld
                    ? ""
                    : fmt::format("taking this as --dialect {}, because of {}",
                                  policiesOf(Meaning[evidence]).spelling, finding->description)};
    }
    if (found[Spread] && !writesFraction)
      return {Dialect::World, found[Spread]->line,
              "taking this as --dialect world, whose times are real; --dialect classic would draw "
              "only whole ones"};
    return {};
  }

private:
  struct Finding {
    uint32_t line;
    std::string_view description;
  };

  void note(Evidence evidence, uint32_t line, std::string_view description) {
    if (!found[evidence])
      found[evidence] = {line, description};
  }

  static bool isVerb(StringRef word) {
    return findSpelling<Verb>(Verbs, word) || findFieldVerb(word, false) ||
           llvm::is_contained(
               {"PROCEDURE", "EXPERIMENT", "STARTMACRO", "ENDMACRO", "OPERCOL", "VCHAR"}, word);
  }

  std::optional<Fields> split(uint32_t number, std::string_view line) {
    const std::string upper = upperCase(line);
    StringRef rest = StringRef(upper).ltrim();
    const auto takeWord = [&] {
      const StringRef word = rest.take_while(isNameCharacter);
      rest = rest.drop_front(word.size()).ltrim();
      return word.str();
    };
    if (rest.starts_with("!"))
      note(LectureNotes, number, "a ! comment");
    Fields fields{number};
    // A line number, a label and a verb, or fewer. A label in column 1 may be spelt like a verb.
    const auto isLabel = [&] {
      const StringRef next = rest.take_while(isNameCharacter);
      return !isVerb(fields.verb) || next == "MACRO" || next == "STARTMACRO" ||
             (fields.label.empty() && upper.starts_with(fields.verb) &&
              findSpelling<Verb>(Verbs, next) &&
              (next == "TERMINATE" ||
               (rest.substr(next.size()).ltrim() != rest.substr(next.size()) &&
                !rest.substr(next.size()).trim().empty())));
    };
    for (int words = 0; words < 3 && !rest.empty() && isNameCharacter(rest[0]) && isLabel();
         ++words)
      fields.label = std::exchange(fields.verb, takeWord());
    if (!isVerb(fields.verb))
      return std::nullopt;
    if (const auto verb = findFieldVerb(fields.verb, false);
        verb && info(*verb).operatorWord == Presence::Required)
      takeWord();
    // World's commands take an expression with blanks in it.
    const bool isBare = StringRef(fields.verb).ends_with("VARIABLE") || fields.verb == "EQU" ||
                        fields.verb == "SHOW";
    StringRef operands = leadingField(rest);
    if (const StringRef after = rest.substr(operands.size()).ltrim();
        isBare && !after.empty() && llvm::is_contained("#+-/\\@^", after[0]))
      operands = rest.split(';').first;
    const size_t bang = operands.find('!');
    if (bang != StringRef::npos && !operands.substr(bang).starts_with("!=") &&
        !operands.contains('"') && !operands.contains('\''))
      operands = operands.take_front(bang);
    fields.operands = operands.rtrim().str();
    fields.comment = rest.drop_front(operands.size()).ltrim().str();
    return fields;
  }

  /// Returns how many of the following lines are not statements.
  size_t examine(const Fields &fields) {
    const auto &[line, label, verb, operands, comment] = fields;
    inMacro = verb == "STARTMACRO" || (inMacro && verb != "ENDMACRO");
    labels.insert(label);
    for (size_t i = 0; i < std::size(Rules); ++i)
      if (!found[Rules[i].evidence] && !(inMacro && Rules[i].evidence == OnlyWorld) &&
          patterns[i].first.match(verb) && patterns[i].second.match(operands))
        note(Rules[i].evidence, line, Rules[i].description);
    examineWords(fields);

    if (comment.starts_with('!'))
      note(LectureNotes, line, "a ! comment");
    if (verb.starts_with("SIMU"))
      simulateLine = line;
    if (verb == "END" && simulateLine)
      note(Frame, simulateLine, "the SIMULATE and END that frame it");
    const auto defined = findFieldVerb(verb, false);
    if (defined && info(*defined).label == Presence::Required && !label.empty() &&
        isDigit(label[0]))
      note(Ibm, line, "a number as a label");
    writesFraction |=
        (verb == "GENERATE" || verb == "ADVANCE") && operands.find('.') != std::string::npos;

    if (!verb.ends_with("PUTPIC"))
      return 0;
    size_t count = 1;
    static_cast<void>(StringRef(operands).split("LINES=").second.consumeInteger(10, count));
    return count;
  }

  /// Library calls, and the words that are IBM's constants and cells unless the model defines them.
  void examineWords(const Fields &fields) {
    const bool takesValues =
        llvm::is_contained({"TEST", "ADVANCE", "GENERATE", "VARIABLE", "INITIAL"}, fields.verb);
    const bool storesValue =
        llvm::is_contained({"ASSIGN", "SAVEVALUE", "LEAVE", "ENTER"}, fields.verb);
    size_t operand = 0;
    for (StringRef rest = fields.operands; !rest.empty();) {
      const StringRef word =
          rest.take_while([](char c) { return isNameCharacter(c) || c == '$' || c == '&'; });
      rest = rest.drop_front(word.size());
      const auto builtin = findSpelling<Builtin>(Builtins, word);
      if (rest.ltrim().starts_with("(") &&
          ((builtin && info(*builtin).family != BuiltinInfo::Math) || word == "POLYCATENATE" ||
           word == "SQR"))
        note(OnlyWorld, fields.line, "");
      const StringRef stem = word.rtrim("0123456789");
      if (stem != word && (stem == "K" || stem == "XH")) {
        if ((takesValues && (fields.verb != "TEST" || operand < 2)) ||
            (storesValue && operand == 1))
          suspects.emplace_back(fields.line, word.str());
        else
          labels.insert(word.str());
      }
      operand += rest.starts_with(",");
      rest = rest.substr(1);
    }
  }

  std::vector<std::pair<llvm::Regex, llvm::Regex>> patterns;
  std::array<std::optional<Finding>, EvidenceCount> found;
  std::set<std::string> labels;
  std::vector<std::pair<uint32_t, std::string>> suspects;
  uint32_t simulateLine = 0;
  bool inMacro = false, writesFraction = false;
};

} // namespace

Recognition recogniseDialect(const Sources &sources, Diagnostics &diagnostics) {
  const SourceText &source = sources.files()[0];
  for (uint32_t number = 1; number <= source.lines.size(); ++number) {
    StringRef line = StringRef(source.lines[number - 1]).ltrim();
    if (line.empty() || !llvm::is_contained("*;!", line[0]) ||
        !(line = line.drop_front().ltrim()).consume_front_insensitive("dialect:"))
      continue;
    const StringRef name = line.ltrim().take_while(isNameCharacter);
    if (const std::optional<Dialect> dialect = findSpelling<Dialect>(Dialects, name))
      return {*dialect};
    diagnostics.report({number, 1}, diag::UnknownDialect, std::string_view(name));
  }
  return sources[0].isSavedByWorld ? Recognition() : Recogniser(source).decide();
}

} // namespace gpssc
