// The syntax stage: from text to a syntax tree.
#pragma once

#include "gpssc/compiler/source/Diagnostics.h"
#include "gpssc/compiler/syntax/Ast.h"

namespace gpssc {

struct Recognition {
  Dialect dialect = Dialect::World;
  /// What to tell the user of the choice, if anything, and the line that decided it.
  uint32_t line = 0;
  std::string note;
};
Recognition recogniseDialect(const Sources &sources, Diagnostics &diagnostics);

/// Parses file 0 and loads what it includes. After an error it goes on with the next statement.
ast::Model parseModel(Sources &sources, Dialect dialect, Diagnostics &diagnostics);

} // namespace gpssc
