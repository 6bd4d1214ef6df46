// The IR as text, and the check that it is well formed.
#pragma once

#include "gpssc/compiler/ir/IR.h"

#include <stdexcept>

namespace gpssc::ir {

struct InvalidIR : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::string print(const Module &module);
/// Reads what print writes. The result has yet to be verified.
Module parse(std::string_view text);
/// Throws InvalidIR for the first fault that it finds.
void verify(const Module &module);

/// The words for the values of an enumerated type, or nothing if the type is not one.
std::vector<std::string_view> enumerators(Type type);
/// The character that starts a constant of an indexing type, such as ^ for a block, or 0.
char sigil(Type type);

inline constexpr Spelt FunctionShapes[] = {{"continuous"}, {"discrete"}, {"list"}};

} // namespace gpssc::ir
