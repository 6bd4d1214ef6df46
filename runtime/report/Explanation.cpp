#include "gpssc/runtime/report/Explanation.h"

#include "gpssc/runtime/common/Excerpt.h"

#include <fmt/format.h>

namespace gpssc::rt {

std::string describe(const Model &model, const Fault &fault) {
  return formatMessage(model.info.files, fault.location, "error", fault.message) +
         fmt::format("note: at clock {}{}\n", fault.clock,
                     fault.transaction ? fmt::format(", transaction {}", fault.transaction) : "");
}

} // namespace gpssc::rt
