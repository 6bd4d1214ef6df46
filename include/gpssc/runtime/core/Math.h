// Elementary functions that give the same bits on every CPU.
//
// glibc picks its log, exp and pow by CPU, even in a static link, and LLVM folds calls to them with
// the host's. These are musl's, which have one implementation, under names that LLVM does not know.
#pragma once

namespace gpssc::rt::math {

[[gnu::const]] double log(double) noexcept asm("gpssc_musl_log");
[[gnu::const]] double log1p(double) noexcept asm("gpssc_musl_log1p");
[[gnu::const]] double exp(double) noexcept asm("gpssc_musl_exp");
[[gnu::const]] double pow(double, double) noexcept asm("gpssc_musl_pow");
[[gnu::const]] double sin(double) noexcept asm("gpssc_musl_sin");
[[gnu::const]] double cos(double) noexcept asm("gpssc_musl_cos");
[[gnu::const]] double tan(double) noexcept asm("gpssc_musl_tan");
[[gnu::const]] double atan(double) noexcept asm("gpssc_musl_atan");

} // namespace gpssc::rt::math
