// The sema stage: checks a syntax tree, and lowers it to one transition for each block.
#pragma once

#include "gpssc/compiler/foreign/Foreign.h"
#include "gpssc/compiler/ir/IR.h"
#include "gpssc/compiler/source/Diagnostics.h"
#include "gpssc/compiler/syntax/Ast.h"

namespace gpssc {

/// The module is valid only if there are no errors.
ir::Module analyse(const ast::Model &model, const foreign::Program &foreign, const Sources &sources,
                   Diagnostics &diagnostics);

} // namespace gpssc
