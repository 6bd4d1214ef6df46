#include "gpssc/runtime/experiment/Settings.h"

#include "gpssc/runtime/common/Spelling.h"
#include "gpssc/runtime/core/Value.h"
#include "gpssc/runtime/experiment/Messages.h"

namespace gpssc::rt {
namespace {

bool isOperand(const SettingInfo &setting) { return setting.kind == SettingInfo::Operand; }

uint32_t blockOf(const SettingInfo &operand) {
  return static_cast<uint32_t>(std::stoul(operand.target));
}

/// Such as .A or .A.3; empty if there is no dot.
std::string_view fromDot(std::string_view name) {
  return name.substr(std::min(name.find('.'), name.size()));
}

/// A number is a line of the main file. It may also be the number that a statement starts with, as
/// in GPSS/PC; where the two lead to different blocks, the name is ambiguous.
bool namesBlock(const ModelInfo &model, std::string_view name, uint32_t block) {
  const SourceLocation location = model.blocks[block].location;
  if (name.empty() || !isDigit(name[0]))
    return name == fmt::format("BLOCK${}", block) ||
           std::ranges::any_of(model.names, [&](const NameInfo &label) {
             return label.block == block && label.spelling == name;
           });
  std::string_view line = model.files[location.file].lines[location.line - 1];
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  return (location.file == 0 && name == std::to_string(location.line)) ||
         name == line.substr(0, line.find_first_of(" \t"));
}

/// Whether the setting is the whole of that operand, and not a constant within it.
bool isOperandOf(const ModelInfo &model, const SettingInfo &setting, Verb verb,
                 std::string_view operand) {
  return isOperand(setting) && model.blocks[blockOf(setting)].verb == verb &&
         fromDot(setting.target) == operand;
}

std::string withClass(std::string_view family, const std::string &target) {
  return fmt::format("{}{}{}", family, isDigit(target[0]) ? "" : "$", target);
}

/// GPSS/H writes S$BAY as S(BAY), and S1 as S(1) too.
std::string withoutBrackets(const std::string &name) {
  const size_t open = name.find('(');
  if (open == std::string::npos || !name.ends_with(')'))
    return name;
  return withClass(name.substr(0, open), name.substr(open + 1, name.size() - open - 2));
}

bool isMeant(const ModelInfo &model, const SettingInfo &setting, const std::string &name) {
  if (!isOperand(setting)) {
    const std::string &target = setting.target;
    return name == qualifiedName(setting) ||
           name == withClass(SettingKinds[setting.kind].spelling, target) ||
           (name == target && !isDigit(name[0])) || '&' + name == target;
  }
  // X.A stands for each constant in that operand.
  const std::string_view wanted = fromDot(name), own = fromDot(setting.target);
  return (own == wanted || own.substr(0, 2) == wanted) &&
         namesBlock(model, name.substr(0, name.find('.')), blockOf(setting));
}

/// By the block's label or line, if that has no other meaning.
std::string friendlyName(const ModelInfo &model, const SettingInfo &operand) {
  const uint32_t block = blockOf(operand);
  const auto label = std::ranges::find(model.names, block, &NameInfo::block);
  const std::string name =
      (label != model.names.end() ? label->spelling
                                  : std::to_string(model.blocks[block].location.line)) +
      std::string(fromDot(operand.target));
  const std::vector<size_t> meanings = meaningsOf(model, name);
  return meanings.size() == 1 && model.settings[meanings[0]] == operand ? name
                                                                        : qualifiedName(operand);
}

std::string describeOperand(const ModelInfo &model, const SettingInfo &operand) {
  const BlockInfo &block = model.blocks[blockOf(operand)];
  return fmt::format("\n  {:<12} the {} in the {} on line {}", friendlyName(model, operand),
                     numberToText(operand.written), info(block.verb).spelling, block.location.line);
}

/// Those of the block that `name` starts with or, if it names none, the first of the model's.
std::string listOperands(const ModelInfo &model, std::string_view name) {
  constexpr size_t MostListed = 20;
  std::vector<const SettingInfo *> all, ofBlock;
  for (const SettingInfo &setting : model.settings) {
    if (isOperand(setting))
      all.push_back(&setting);
    if (isOperand(setting) && namesBlock(model, name.substr(0, name.find('.')), blockOf(setting)))
      ofBlock.push_back(&setting);
  }
  const std::span listed(ofBlock.empty() ? all : ofBlock);
  std::string text = listed.empty() ? "" : "\nAn operand is set by its block's label or line:";
  for (const SettingInfo *operand : listed.first(std::min(listed.size(), MostListed)))
    text += describeOperand(model, *operand);
  return text + (listed.size() > MostListed ? "\n  ..." : "");
}

[[noreturn]] void refuseUnknown(const ModelInfo &model, std::string_view typed) {
  std::vector<std::string> names;
  for (const SettingInfo &setting : model.settings)
    if (!isOperand(setting))
      names.push_back(setting.kind <= SettingInfo::Capacity ? setting.target
                                                            : qualifiedName(setting));
  const bool isCutShort = findSpelling<SettingInfo::Kind>(SettingKinds, typed).has_value();
  refuse("the model has nothing named '{}' to set{}\n{}.{}\nTo make any other value settable, name "
         "it with EQU: write 'Mean EQU 16' and 'ADVANCE Mean,4' in place of 'ADVANCE 16,4'.",
         typed,
         isCutShort ? "; in a shell, put the name in single quotes so that the $ survives"
                    : suggestSetting(model, typed),
         names.empty() ? "It has no EQU, no STORAGE, and no INITIAL of a savevalue or switch"
                       : fmt::format("These can be set: {}", fmt::join(names, ", ")),
         listOperands(model, upperCase(typed)));
}

} // namespace

std::string qualifiedName(const SettingInfo &setting) {
  if (isOperand(setting))
    return "BLOCK$" + setting.target;
  std::string family(SettingKinds[setting.kind].spelling);
  if (setting.kind == SettingInfo::Savevalue && setting.type)
    family += CellTypeLetters[static_cast<size_t>(*setting.type)];
  return withClass(family, setting.target);
}

std::string suggestSetting(const ModelInfo &model, std::string_view typed) {
  const std::string wanted = withoutBrackets(upperCase(typed));
  std::vector<std::string> spellings;
  for (const SettingInfo &setting : model.settings) {
    if (isOperand(setting))
      continue;
    const bool isBare = wanted.find('$') == std::string::npos && !isDigit(setting.target[0]);
    spellings.push_back(isBare ? setting.target : qualifiedName(setting));
  }
  for (const NameInfo &label : model.names)
    if (std::string name = label.spelling + std::string(fromDot(wanted));
        label.block && !fromDot(wanted).empty() && !meaningsOf(model, name).empty())
      spellings.push_back(std::move(name));
  return suggestion(wanted, spellings);
}

bool isWhole(const SettingInfo &setting) {
  return setting.kind == SettingInfo::Capacity ||
         setting.type.value_or(CellType::Real) != CellType::Real;
}

static bool isInThousandths(const ModelInfo &model, const SettingInfo &setting) {
  return setting.written > 1 && isOperandOf(model, setting, Verb::Transfer, ".A");
}

void checkLevel(const ModelInfo &model, const SettingInfo &setting, std::string_view name,
                double level) {
  const bool isFraction = level != std::floor(level);
  if (setting.kind == SettingInfo::Capacity &&
      (level < 1 || level > std::numeric_limits<int32_t>::max() || isFraction))
    refuse("{}: a storage's capacity is a whole number from 1, not {}", name, level);
  if (isFraction && isWhole(setting))
    refuse("{} holds only whole numbers, not {}; for fractions, the model needs {}", name, level,
           setting.kind == SettingInfo::Savevalue ? "an XL savevalue" : "a REAL ampervariable");
  if (((level > 0 && level < 1) || level > 1000) && isInThousandths(model, setting))
    refuse("{}: the model writes this chance in parts per thousand, as {}, so give 0 or a number "
           "from 1 to 1000, not {}",
           name, setting.written, level);
  if (level < 1 && isOperandOf(model, setting, Verb::Generate, ".D"))
    refuse("{}: a GENERATE's limit must be at least 1, not {}; a written 0 means no limit, and for "
           "that a large number will do",
           name, level);
}

std::vector<size_t> meaningsOf(const ModelInfo &model, std::string_view typed) {
  const std::string name = withoutBrackets(upperCase(typed));
  std::vector<size_t> meanings;
  for (size_t i = 0; i < model.settings.size(); ++i)
    if (isMeant(model, model.settings[i], name))
      meanings.push_back(i);
  return meanings;
}

size_t findSetting(const ModelInfo &model, std::string_view typed) {
  const std::vector<size_t> meanings = meaningsOf(model, typed);
  if (meanings.size() == 1)
    return meanings[0];
  if (meanings.empty())
    refuseUnknown(model, typed);
  std::string choices;
  for (const size_t meaning : meanings) {
    const SettingInfo &setting = model.settings[meaning];
    choices += isOperand(setting)
                   ? describeOperand(model, setting)
                   : fmt::format("{} '{}'", choices.empty() ? "" : " or", qualifiedName(setting));
  }
  refuse("{} has more than one meaning in this model; write{}{}", typed,
         choices.starts_with('\n') ? " one of these:" : "", choices);
}

} // namespace gpssc::rt
