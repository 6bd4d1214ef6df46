// The names by which a user sets or sweeps a model's values.
#pragma once

#include "gpssc/runtime/common/ModelInfo.h"

namespace gpssc::rt {

/// A spelling that has only this meaning, such as S$CLERKS, X1 or BLOCK$5.A.
std::string qualifiedName(const SettingInfo &setting);
/// The indices in ModelInfo::settings of all that the name could mean.
std::vector<size_t> meaningsOf(const ModelInfo &model, std::string_view typed);
/// Throws UsageError unless there is just one.
size_t findSetting(const ModelInfo &model, std::string_view typed);

/// Such as "; did you mean GAP?", or nothing.
std::string suggestSetting(const ModelInfo &model, std::string_view typed);

/// Whether it takes only whole numbers.
bool isWhole(const SettingInfo &setting);
/// Throws UsageError if the model could not hold the level, or would take it for another.
void checkLevel(const ModelInfo &model, const SettingInfo &setting, std::string_view name,
                double level);

} // namespace gpssc::rt
