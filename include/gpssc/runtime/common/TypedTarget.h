// Where values are typed, a setting's target ends in its type: COUNT.H is XH(COUNT), and &N.F is an
// INTEGER ampervariable.
#pragma once

#include "gpssc/runtime/common/ModelInfo.h"

namespace gpssc {

inline std::string typedTarget(const std::string &name, CellType type) {
  return name + '.' + CellTypeLetters[static_cast<size_t>(type)];
}

inline std::optional<CellType> typeOf(const SettingInfo &setting) {
  if (setting.kind == SettingInfo::Operand || setting.target.find('.') == std::string::npos)
    return std::nullopt;
  return static_cast<CellType>(CellTypeLetters.find(setting.target.back()));
}

/// The name or number alone.
inline std::string untypedTarget(const SettingInfo &setting) {
  return setting.target.substr(0, setting.target.find('.'));
}

} // namespace gpssc
