#include "gpssc/compiler/sema/BlockLowering.h"

namespace gpssc::sema {

void BlockLowering::lowerHelp() {
  if (operand('A').kind != Expression::Name)
    return reject('A', "the name of a C or C++ function");
  Expression &call = context.synthesised.emplace_back(operand('A'));
  call.kind = Expression::Call;
  call.operands.assign(statement.operands.begin() + 1, statement.operands.end());
  while (!call.operands.empty() && !call.operands.back())
    call.operands.pop_back();
  enter();
  lowerCall(context, call);
}

} // namespace gpssc::sema
