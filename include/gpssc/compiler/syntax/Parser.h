// The syntax stage: from text to a syntax tree.
#pragma once

#include "gpssc/compiler/source/Diagnostics.h"
#include "gpssc/compiler/syntax/Ast.h"

namespace gpssc {

/// Parses file 0 and loads what it includes. After an error it goes on with the next statement.
ast::Model parseModel(Sources &sources, Diagnostics &diagnostics);

} // namespace gpssc
