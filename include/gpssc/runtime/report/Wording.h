// Small pieces of text that messages, traces and pages share.
#pragma once

#include "gpssc/runtime/common/ModelInfo.h"
#include "gpssc/runtime/core/Value.h"

namespace gpssc::rt {

/// Such as "1 unit" or "3 units".
std::string plural(uint64_t count, std::string_view noun);
/// Ends in dots if it had more characters than that.
std::string shortened(std::string_view text, size_t characters);
/// The first semicolon outside a string, or else the line's length.
size_t commentStart(std::string_view line);
/// A number to ten digits, or a string in quotes and cut short.
std::string brief(Value value);
/// The text from a place in the model to the end of its line, less any comment behind a semicolon.
std::string_view statementAt(const ModelInfo &model, SourceLocation location);
/// The same for a block. One that a macro made is named, since its line does not say which it is.
std::string blockText(const ModelInfo &model, uint32_t block);

} // namespace gpssc::rt
