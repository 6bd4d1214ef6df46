// The 24 distributions of World's library.
//
// Uniform, DUniform, Exponential, Normal, Poisson, Triangular and Gamma with a shape above 1 draw
// and round exactly as World does. The others are the textbook algorithms.
#include "gpssc/runtime/core/Draws.h"
#include "gpssc/runtime/core/Math.h"

#include <cmath>
#include <fmt/format.h>
#include <numbers>

namespace gpssc::rt {
namespace {

using math::exp, math::log, math::pow, std::sqrt;

double exponential(Draws &draws) { return -log(draws.positiveFraction()); }

/// The polar method.
double normal(Draws &draws, double mean, double deviation) {
  if (const std::optional<double> spare = draws.takeSpareNormal())
    return mean + deviation * *spare;
  for (;;) {
    const double v1 = 2 * draws.fraction() - 1, v2 = 2 * draws.fraction() - 1;
    const double w = v1 * v1 + v2 * v2;
    if (w > 0 && w <= 1) {
      const double y = sqrt(-2 * log(w) / w);
      draws.keepSpareNormal(v2 * y);
      return mean + deviation * v1 * y;
    }
  }
}

/// Ahrens and Dieter's algorithm GS.
double gammaBelowOne(Draws &draws, double shape) {
  const double b = (std::numbers::e + shape) / std::numbers::e;
  for (;;) {
    const double p = b * draws.positiveFraction();
    const double y = p <= 1 ? pow(p, 1 / shape) : -log((b - p) / shape);
    if (draws.fraction() <= (p <= 1 ? exp(-y) : pow(y, shape - 1)))
      return y;
  }
}

/// Cheng's algorithm GB.
double gammaAboveOne(Draws &draws, double shape) {
  const double a = 1 / sqrt(2 * shape - 1), b = shape - log(4), q = shape + 1 / a;
  const double d = 1 + log(4.5);
  for (;;) {
    const double u1 = draws.positiveFraction(), u2 = draws.positiveFraction();
    const double v = a * log(u1 / (1 - u1)), y = shape * exp(v), z = u1 * u1 * u2;
    const double w = b + q * v - y;
    if (w + d - 4.5 * z >= 0 || w >= log(z) || std::isnan(w))
      return y;
  }
}

double gamma(Draws &draws, double shape) {
  if (shape == 1)
    return exponential(draws);
  return shape < 1 ? gammaBelowOne(draws, shape) : gammaAboveOne(draws, shape);
}

double beta(Draws &draws, double width, double shape1, double shape2) {
  const double y1 = gamma(draws, shape1), y2 = gamma(draws, shape2);
  // Both underflow only for shapes so small that all the mass lies at the two ends.
  if (y1 + y2 == 0)
    return draws.fraction() < shape1 / (shape1 + shape2) ? width : 0;
  return width * y1 / (y1 + y2);
}

/// Above this, counting trials or arrivals one by one is slow, and exp(-mean) soon underflows. The
/// counts are then reduced through order statistics (Knuth, volume 2, section 3.4.1 F).
constexpr double MostCountedSingly = 500;

double binomial(Draws &draws, double trials, double p) {
  double successes = 0;
  while (trials > MostCountedSingly) {
    const double rank = std::floor(trials / 2) + 1;
    const double median = beta(draws, 1, rank, trials + 1 - rank);
    if (median >= p) {
      trials = rank - 1;
      p /= median;
    } else {
      successes += rank;
      trials -= rank;
      p = (p - median) / (1 - median);
    }
  }
  for (int64_t i = truncate(trials); i > 0; --i)
    successes += draws.fraction() <= p ? 1 : 0;
  return successes;
}

double poisson(Draws &draws, double mean) {
  double count = 0;
  while (mean > MostCountedSingly) {
    const double arrivals = std::floor(mean * 0.875), time = gamma(draws, arrivals);
    if (!(time < mean))
      return count + binomial(draws, arrivals - 1, mean / time);
    count += arrivals;
    mean -= time;
  }
  const double limit = exp(-mean);
  double product = draws.fraction();
  while (product >= limit) {
    product *= draws.fraction();
    ++count;
  }
  return count;
}

double geometric(Draws &draws, double p) {
  return std::trunc(log(draws.positiveFraction()) / math::log1p(-p));
}

double negativeBinomial(Draws &draws, double successes, double p) {
  if (successes > MostCountedSingly)
    return poisson(draws, gamma(draws, successes) * (1 - p) / p);
  double failures = 0;
  for (int64_t i = truncate(successes); i > 0; --i)
    failures += geometric(draws, p);
  return failures;
}

/// Michael, Schucany and Haas's transformation.
double inverseGaussian(Draws &draws, double mean, double shape) {
  // This form of the smaller root does not cancel when the mean is far above the shape.
  const double z = normal(draws, 0, 1), r = mean * z * z / (2 * shape);
  const double x = mean / (1 + r + sqrt(r * (r + 2)));
  return draws.fraction() <= mean / (mean + x) ? x : mean * mean / x;
}

double laplace(Draws &draws) {
  const double u = draws.positiveFraction();
  return u <= 0.5 ? log(2 * u) : -log(2 * (1 - u));
}

double logistic(Draws &draws) {
  const double u = draws.positiveFraction();
  return log(u / (1 - u));
}

double triangular(Draws &draws, double low, double high, double mode) {
  const double c = (mode - low) / (high - low), u = draws.fraction();
  return low + (high - low) * (u <= c ? sqrt(c * u) : 1 - sqrt((1 - c) * (1 - u)));
}

/// What the arguments fail to satisfy, or null.
const char *violation(Builtin distribution, double a, double b, double c, double d) {
  const auto need = [](bool satisfied, const char *rule) { return satisfied ? nullptr : rule; };
  const auto isProbability = [](double p) { return p > 0 && p < 1; };
  using enum Builtin;
  switch (distribution) {
  case Beta: return need(a < b && c > 0 && d > 0, "min below max, and positive shapes");
  case Binomial:
  case NegBinom:
    return need(a >= 1 && isProbability(b),
                "a count of 1 or more, and a probability inside 0 to 1");
  case DUniform:
  case Uniform: return need(a <= b, "min not above max");
  case Geometric: return need(isProbability(a), "a probability inside 0 to 1");
  case LogNormal: return need(c > 0, "a positive shape");
  case Normal: return need(b > 0, "a positive deviation");
  case Pareto: return need(a > 0 && b > 0, "a positive locate and scale");
  case Pearson6: return need(b > 0 && c > 0 && d > 0, "a positive scale and shapes");
  case Poisson: return need(a > 0, "a positive mean");
  case Triangular: return need(a < b && a <= c && c <= b, "min below max, and the mode between");
  case Exponential:
  case ExtValA:
  case ExtValB:
  case Laplace:
  case Logistic: return need(b > 0, "a positive scale");
  default: return need(b > 0 && c > 0, "a positive scale and shape");
  }
}

} // namespace

[[noreturn]] OUT_OF_LINE void failBadArguments(Simulation &sim, At at, Builtin distribution,
                                               double a, double b, double c, double d) {
  const BuiltinInfo &about = info(distribution);
  const std::array all{a, b, c, d};
  fail(sim, at, FaultKind::BadArguments,
       fmt::format("{}({}) needs {}, but after the stream it is given {}", about.spelling,
                   about.parameters, violation(distribution, a, b, c, d),
                   fmt::join(std::span(all).first(about.arity() - 1), ", ")));
}

OUT_OF_LINE double sampleOutOfLine(Simulation &sim, At at, Builtin distribution, DrawSite site,
                                   int64_t stream, double a, double b, double c, double d) {
  Draws draws(sim, at, site, stream);
  using enum Builtin;
  // These count draws one by one, which the guard against standing still must see.
  if (distribution == Binomial || distribution == NegBinom || distribution == Poisson)
    sim.fuel -= truncate(std::min(a, MostCountedSingly)) / 8;
  switch (distribution) {
  case Beta: return a + beta(draws, b - a, c, d);
  case Binomial: return binomial(draws, std::trunc(a), b);
  case Exponential: return a + b * draws.exponential();
  case ExtValA: return a - b * log(exponential(draws));
  case ExtValB: return a + b * log(exponential(draws));
  case Gamma: return a + b * gamma(draws, c);
  case Geometric: return geometric(draws, a);
  case InvGauss: return a + inverseGaussian(draws, b, c);
  case InvWeibull: return a + pow(exponential(draws), -1 / b) / c;
  case Laplace: return a + b * laplace(draws);
  case Logistic: return a + b * logistic(draws);
  case LogLaplace: return a + b * exp(1 / c * laplace(draws));
  case LogLogis: return a + b * exp(1 / c * logistic(draws));
  case LogNormal: return a + exp(normal(draws, b, c));
  case NegBinom: return negativeBinomial(draws, std::trunc(a), b);
  case Normal: return normal(draws, a, b);
  case Pareto: return a * pow(draws.positiveFraction(), -1 / b);
  case Pearson5: return a + b / gamma(draws, c);
  case Pearson6: {
    const double numerator = b * gamma(draws, c);
    return a + numerator / gamma(draws, d);
  }
  case Poisson: return poisson(draws, a);
  case Triangular: return triangular(draws, a, b, c);
  default: return a + b * pow(exponential(draws), 1 / c);
  }
}

INLINE_OPERATION(double, Sample, Builtin distribution, DrawSite site, int64_t stream, double a,
                 double b, double c, double d) {
  Draws draws(run.sim, at, site, stream, run[Fact::FixedStreams]);
  double result = 0;
  // The commonest call is checked only by its result, in the very way that a delay is.
  const bool isScaling = distribution == Builtin::Exponential && a == 0;
  if (isScaling && isModerate(result = b * draws.exponential())) [[likely]]
    return result;
  if (violation(distribution, a, b, c, d))
    failBadArguments(run.sim, at, distribution, a, b, c, d);
  if (distribution == Builtin::Uniform) {
    result = a + (b - a) * draws.fraction();
  } else if (distribution == Builtin::DUniform) {
    result = std::trunc(a) + std::trunc(draws.fraction() * (std::trunc(b) - std::trunc(a) + 1));
  } else if (!isScaling) {
    result = sampleOutOfLine(run.sim, at, distribution, site, stream, a, b, c, d);
  }
  if (!__builtin_isfinite(result))
    fail(run.sim, at, FaultKind::Overflow);
  return result;
}

} // namespace gpssc::rt
