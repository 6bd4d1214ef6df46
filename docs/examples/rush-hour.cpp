#include <cmath>
#include <gpssc.h>

double service(int items) {
  return 2 + 0.25 * items;
}

// Poisson arrivals whose rate follows the time of day, by thinning.
double nextGap() {
  const double peak = gpss_evaluate("Peak");
  for (double gap = 0;;) {
    gap -= std::log(1 - gpss_random(1)) / peak;
    const double hours = (gpss_clock() + gap - 240) / 60;
    if (gpss_random(1) < 0.4 + 0.6 * std::exp(-hours * hours))
      return gap;
  }
}
