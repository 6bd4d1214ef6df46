// Each distribution of the library against its distribution function, under both generators.
#include "gpssc/runtime/core/Operations.h"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <gtest/gtest.h>
#include <numbers>

namespace gpssc::rt {
namespace {

using boost::math::gamma_p, boost::math::gamma_q, boost::math::ibeta;
using std::exp, std::log, std::pow, std::sqrt;
using enum Builtin;

struct Call {
  Builtin distribution;
  double a = 0, b = 0, c = 0, d = 0;
};

std::ostream &operator<<(std::ostream &out, const Call &call) {
  return out << info(call.distribution).spelling << '(' << call.a << ", " << call.b << ", "
             << call.c << ", " << call.d << ')';
}

class NoHost final : public Host {
  void runEnded(Simulation &, bool) override {}
  void report(Simulation &) override {}
  void journal(std::string_view) override {}
  std::optional<std::string> readFile(const std::string &) override { return std::nullopt; }
  bool writeFile(const std::string &, std::string_view) override { return false; }
};

/// The first draws of a fresh stream 1.
std::vector<double> sample(const Call &call, Generator generator, size_t count) {
  const Model model(ModelInfo{.drawSites = 2}, Body{});
  const RunOptions options{.generator = generator};
  NoHost host;
  const Simulation::Owner sim = Simulation::create(model, options, host);
  sim->restart(1);
  std::vector<double> values(count);
  for (double &value : values)
    value = gpssc_Sample(Run(*sim), {}, call.distribution, DrawSite{1}, 1, call.a, call.b, call.c,
                         call.d);
  return values;
}

bool isDiscrete(Builtin distribution) {
  return std::ranges::count(std::array{Binomial, DUniform, Geometric, NegBinom, Poisson},
                            distribution);
}

double standardNormal(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

/// The probability of x or less. Values outside the range give 0 or 1.
double cdf(const Call &call, double x) {
  const auto [distribution, a, b, c, d] = call;
  if (isDiscrete(distribution) && distribution != DUniform && x < 0)
    return 0;
  const double z = (x - a) / b;
  const double y = std::max(x - a, 1e-300), positiveZ = y / b;
  switch (distribution) {
  case Beta: return ibeta(c, d, std::clamp((x - a) / (b - a), 0.0, 1.0));
  case Binomial: return x >= a ? 1 : ibeta(a - x, x + 1, 1 - b);
  case DUniform: return std::clamp((x - a + 1) / (b - a + 1), 0.0, 1.0);
  case Exponential: return 1 - exp(-positiveZ);
  case ExtValA: return exp(-exp(-z));
  case ExtValB: return 1 - exp(-exp(z));
  case Gamma: return gamma_p(c, positiveZ);
  case Geometric: return 1 - pow(1 - a, x + 1);
  case InvGauss:
    return standardNormal(sqrt(c / y) * (positiveZ - 1)) +
           exp(2 * c / b) * standardNormal(-sqrt(c / y) * (positiveZ + 1));
  case InvWeibull: return exp(-pow(c * y, -b));
  case Laplace: return z < 0 ? exp(z) / 2 : 1 - exp(-z) / 2;
  case Logistic: return 1 / (1 + exp(-z));
  case LogLaplace: return z < 1 ? pow(positiveZ, c) / 2 : 1 - pow(z, -c) / 2;
  case LogLogis: return 1 / (1 + pow(positiveZ, -c));
  case LogNormal: return standardNormal((log(y) - b) / c);
  case NegBinom: return ibeta(a, x + 1, b);
  case Normal: return standardNormal(z);
  case Pareto: return x < a ? 0 : 1 - pow(a / x, b);
  case Pearson5: return gamma_q(c, b / y);
  case Pearson6: return ibeta(c, d, positiveZ / (1 + positiveZ));
  case Poisson: return gamma_q(x + 1, a);
  case Triangular:
    return x < c ? y * y / ((b - a) * (c - a))
                 : 1 - pow(std::max(b - x, 0.0), 2) / ((b - a) * (b - c));
  case Uniform: return std::clamp((x - a) / (b - a), 0.0, 1.0);
  case Weibull: return 1 - exp(-pow(positiveZ, c));
  default: throw std::invalid_argument("no distribution function");
  }
}

constexpr size_t SampleSize = 40'000;
/// A true sample exceeds this with probability 2 exp(-2 * 2.3^2), about 1 in 20,000, and a discrete
/// one more rarely still. So a change of algorithm is unlikely to fail any of the cases by chance.
constexpr double CriticalDistance = 2.3;

/// The Kolmogorov-Smirnov distance, times the root of the sample's size.
double distance(std::vector<double> values, const Call &call) {
  std::ranges::sort(values);
  const auto size = static_cast<double>(values.size());
  const auto shareBefore = [&](auto place) {
    return static_cast<double>(place - values.begin()) / size;
  };
  double largest = 0;
  for (auto first = values.begin(); first != values.end();) {
    const auto last = std::upper_bound(first, values.end(), *first);
    const double upTo = cdf(call, *first);
    const double below = isDiscrete(call.distribution) ? cdf(call, *first - 1) : upTo;
    if (std::isnan(upTo))
      return Never;
    largest = std::max({largest, upTo - shareBefore(last), shareBefore(last) - upTo,
                        std::abs(below - shareBefore(first))});
    first = last;
  }
  return largest * sqrt(size);
}

/// The arguments all differ, so that two in each other's place would show.
constexpr Call Calls[] = {
    {Beta, 2, 7, 1.5, 4},
    {Beta, -1, 3, 0.5, 0.8},
    {Binomial, 12, 0.3},
    {DUniform, -3, 7},
    {Exponential, 2, 5},
    {ExtValA, 2, 5},
    {ExtValB, 2, 5},
    {Gamma, 2, 5, 3.5},
    {Geometric, 0.2},
    {InvGauss, 2, 5, 3},
    {InvWeibull, 2, 5, 3},
    {Laplace, 2, 5},
    {Logistic, 2, 5},
    {LogLaplace, 2, 5, 3},
    {LogLogis, 2, 5, 3},
    {LogNormal, 2, -0.5, 0.75},
    {NegBinom, 4, 0.3},
    {Normal, 2, 5},
    {Pareto, 2, 5},
    {Pearson5, 2, 5, 3},
    {Pearson6, 2, 5, 3, 4},
    {Poisson, 4.5},
    {Triangular, 2, 11, 5},
    {Uniform, -2, 5},
    {Weibull, 2, 5, 1.5},
    // Gamma has one algorithm for shapes below 1, one for 1 and one for those above.
    {Gamma, 0, 5, 0.1},
    {Gamma, 2, 5, 0.7},
    {Gamma, 2, 5, 1},
    {Gamma, 2, 5, 1.05},
    {Gamma, 2, 5, 900},
    // Large counts are not made one by one.
    {Binomial, 501, 0.7},
    {Binomial, 100'000, 0.4},
    {Binomial, 1e6, 3e-6},
    {NegBinom, 501, 0.99},
    {NegBinom, 20'000, 0.6},
    {Poisson, 501},
    {Poisson, 1e6},
    // Shapes at which the textbook formulas underflow or cancel.
    {Geometric, 1e-9},
    {InvGauss, 0, 1e6, 1e-3},
};

class Fit : public testing::TestWithParam<std::tuple<Call, Generator>> {};

TEST_P(Fit, FollowsTheDistributionFunction) {
  const auto &[call, generator] = GetParam();
  const std::vector<double> values = sample(call, generator, SampleSize);
  if (isDiscrete(call.distribution))
    ASSERT_TRUE(std::ranges::all_of(values, [](double x) { return x == std::floor(x); })) << call;
  EXPECT_LT(distance(values, call), CriticalDistance) << call;
}

std::string nameOf(const testing::TestParamInfo<Fit::ParamType> &test) {
  const auto &[call, generator] = test.param;
  return std::string(info(call.distribution).spelling) +
         (generator == Generator::Legacy ? "_Legacy_" : "_Modern_") + std::to_string(test.index);
}

INSTANTIATE_TEST_SUITE_P(Distributions, Fit,
                         testing::Combine(testing::ValuesIn(Calls),
                                          testing::Values(Generator::Legacy, Generator::Modern)),
                         nameOf);

TEST(Distributions, EveryOneHasItsFitTested) {
  constexpr Builtin All[] = {
#define DISTRIBUTION(Id, Parameters) Id,
#include "gpssc/language/Library.def"
  };
  EXPECT_EQ(std::size(All), 24U);
  for (const Builtin distribution : All)
    EXPECT_NE(std::ranges::count(Calls, distribution, &Call::distribution), 0)
        << info(distribution).spelling;
}

TEST(Distributions, TheFitRejectsANearMiss) {
  constexpr std::pair<Call, Call> Misses[] = {
      {{Exponential, 0, 1.05}, {Exponential, 0, 1}}, {{Normal, 0.05, 1}, {Normal, 0, 1}},
      {{Logistic, 0, 0.5513}, {Normal, 0, 1}}, // The same mean and variance.
      {{Gamma, 0, 1, 0.52}, {Gamma, 0, 1, 0.5}},     {{Binomial, 30, 0.15}, {Poisson, 4.5}},
      {{Poisson, 1e6 + 50}, {Poisson, 1e6}}};
  for (const auto &[drawn, claimed] : Misses)
    EXPECT_GT(distance(sample(drawn, Generator::Modern, SampleSize), claimed), CriticalDistance)
        << drawn << " passes for " << claimed;
}

TEST(Distributions, GiveWorldsDigitsUnderTheLegacyGenerator) {
  const std::pair<Call, std::vector<double>> vectors[] = {
      {{Uniform, 1, 5}, {4.369464, 4.110868, 4.523964, 2.041972}},
      {{DUniform, 1, 5}, {5, 4, 5, 2, 3, 1, 1, 5}},
      {{Exponential, 0, 100}, {17.154067985, 25.139257419, 12.670786876, 134.517928955}},
      {{Normal, 0, 1}, {0.551175955, 0.447097354, 0.549492535, -0.345434167}},
      {{Poisson, 5}, {5, 4, 8, 4, 3, 7, 2, 5}},
      {{Gamma, 0, 2, 2}, {12.705843555, 3.676547239, 2.757240694, 8.537723905}},
      {{Triangular, 2.5, 11, 6}, {8.411671389, 7.926398285, 8.751026345, 5.283822327}}};
  for (const auto &[call, expected] : vectors) {
    const std::vector<double> values = sample(call, Generator::Legacy, expected.size());
    for (size_t i = 0; i < expected.size(); ++i)
      EXPECT_NEAR(values[i], expected[i], 5e-10) << call << ", draw " << i + 1;
  }
}

TEST(Distributions, BetaSurvivesShapesThatPushItToTheEnds) {
  const std::vector<double> values = sample({Beta, 0, 1, 0.001, 0.003}, Generator::Modern, 10'000);
  const auto high = std::ranges::count_if(values, [](double x) { return x > 0.5; });
  EXPECT_NEAR(static_cast<double>(high) / 10'000, 1 - ibeta(0.001, 0.003, 0.5), 0.02);
}

} // namespace
} // namespace gpssc::rt
