// Compiled only to bitcode. It mentions every operation, so that the compiler finds the types of
// those too whose definitions are not in the bitcode.
#include "gpssc/runtime/core/Operations.h"

extern "C" const std::array gpssc_operations{
#define OPERATION(Id, ...) reinterpret_cast<const void *>(&gpssc::rt::gpssc_##Id),
#include "gpssc/language/Operations.def"
};
