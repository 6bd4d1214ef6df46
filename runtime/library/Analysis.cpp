// ANOVA and Effects: the analysis of a matrix of results, in which each dimension is a factor and
// UNSPECIFIED marks a run that was not made.
#include "gpssc/runtime/core/Lookup.h"
#include "gpssc/runtime/core/Moves.h"
#include "gpssc/runtime/library/Procedures.h"

#include <boost/math/distributions/fisher_f.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <fmt/format.h>

namespace gpssc::rt {
namespace {

/// A set of dimensions, one bit each.
using Factors = unsigned;
using Levels = std::array<int64_t, MaxMatrixRank>;

struct Observation {
  Levels levels;
  double value;
};

struct Cell {
  double count = 0, sum = 0, least = Never, most = -Never;
  double mean() const { return sum / count; }
};

Levels project(Levels levels, Factors factors) {
  for (int d = 0; d < MaxMatrixRank; ++d)
    if (!(factors >> d & 1))
      levels[d] = 0;
  return levels;
}

std::string letters(Factors factors) {
  std::string name;
  for (int d = 0; d < MaxMatrixRank; ++d)
    if (factors >> d & 1)
      name += static_cast<char>('A' + d);
  return name;
}

/// The nonempty subsets of `all`: main effects first, then pairs, and so on.
std::vector<Factors> termsOf(Factors all) {
  std::vector<Factors> terms;
  for (Factors term = 1; term <= all; ++term)
    if (!(term & ~all))
      terms.push_back(term);
  std::ranges::sort(terms, {}, [](Factors t) { return std::pair(std::popcount(t), letters(t)); });
  return terms;
}

double criticalF(double numerator, double denominator) {
  return quantile(boost::math::fisher_f(numerator, denominator), 0.95);
}

class Results {
public:
  explicit Results(const Arguments &arguments)
      : arguments(arguments),
        matrix(static_cast<Matrix &>(gpssc_Find(Run(arguments.sim), arguments.at,
                                                EntityKind::Matrix, arguments.integer(0), {}))) {
    for (size_t offset = 0; offset < matrix.elements.size(); ++offset) {
      if (matrix.elements[offset].isUnspecified())
        continue;
      Levels levels{};
      auto rest = static_cast<int64_t>(offset);
      for (int d = MaxMatrixRank; d-- > 0; rest /= matrix.sizes[d])
        levels[d] = rest % matrix.sizes[d] + 1;
      data.push_back({levels, toNumber(Run(arguments.sim), arguments.at, matrix.elements[offset])});
    }
    if (data.empty())
      refuse("holds no results");
  }

  std::map<Levels, Cell> cells(Factors factors) const {
    std::map<Levels, Cell> result;
    for (const auto &[levels, value] : data) {
      Cell &cell = result[project(levels, factors)];
      cell = {cell.count + 1, cell.sum + value, std::min(cell.least, value),
              std::max(cell.most, value)};
    }
    return result;
  }

  /// Takes the means over `factors` out of the data, and returns the sum of their squares. In an
  /// orthogonal design, doing so term by term gives each term's sum of squares.
  double sweep(Factors factors) {
    const auto means = cells(factors);
    double squares = 0;
    for (auto &[levels, value] : data) {
      const double mean = means.at(project(levels, factors)).mean();
      squares += mean * mean;
      value -= mean;
    }
    return squares;
  }

  double sumOfSquares() const {
    double squares = 0;
    for (const Observation &observation : data)
      squares += observation.value * observation.value;
    return squares;
  }

  /// Whether every combination of these factors' levels is as frequent as every other.
  bool isBalanced(Factors factors) const {
    size_t combinations = 1;
    for (Factors rest = factors; rest; rest &= rest - 1)
      combinations *= cells(rest & -rest).size();
    const auto found = cells(factors);
    return found.size() == combinations && std::ranges::all_of(found, [&](const auto &cell) {
             return cell.second.count == found.begin()->second.count;
           });
  }

  template <class... Values> void print(fmt::format_string<Values...> format, Values &&...values) {
    arguments.sim.host.journal(fmt::format(format, std::forward<Values>(values)...));
  }

  [[noreturn]] void refuse(std::string_view why) const {
    fail(arguments.sim, arguments.at, FaultKind::BadArguments,
         fmt::format("matrix {} {}", label(arguments.sim, matrix), why));
  }

  const Arguments &arguments;
  Matrix &matrix;
  std::vector<Observation> data;
};

struct Term {
  Factors factors;
  double squares, freedom;
};

void tabulateResiduals(const Results &results) {
  Simulation &sim = results.arguments.sim;
  const NameId name = sim.model.findName(label(sim, results.matrix) + "_RESIDUALS");
  auto *table = static_cast<Table *>(
      name == NameId::None ? nullptr
                           : existingEntity(sim, EntityKind::Table, presentNumber(sim, name)));
  if (!table)
    return;
  emptyTable(*table);
  for (const Observation &residual : results.data)
    tabulate(Run(sim), results.arguments.at, *table, residual.value, 1);
}

void printCells(Results &results, const std::map<Levels, Cell> &cells, double halfWidthOfOne) {
  results.print("{:<16}{:>7}{:>14}{:>14}{:>14}   95% interval", "Levels", "Count", "Mean",
                "Minimum", "Maximum");
  for (const auto &[levels, cell] : cells) {
    std::vector<int64_t> shown;
    std::ranges::copy_if(levels, std::back_inserter(shown), std::identity());
    const double halfWidth = halfWidthOfOne / std::sqrt(cell.count);
    results.print("{:<16}{:>7}{:>14.3f}{:>14.3f}{:>14.3f}{}", fmt::to_string(fmt::join(shown, " ")),
                  cell.count, cell.mean(), cell.least, cell.most,
                  halfWidth > 0 ? fmt::format("   {:.3f} to {:.3f}", cell.mean() - halfWidth,
                                              cell.mean() + halfWidth)
                                : "");
  }
}

/// The products of the generators in a relation such as I=ABC=CDE, the identity among them.
std::vector<Factors> definingWords(const Results &results, const std::string &relation) {
  std::vector<Factors> words{0};
  Factors generator = 0;
  for (const char c : upperCase(relation) + '=') {
    if (c >= 'A' && c < 'A' + results.matrix.rank) {
      generator ^= 1U << (c - 'A');
    } else if (c == '=') {
      if (!std::ranges::count(words, generator))
        for (const Factors word : std::vector(words))
          words.push_back(word ^ generator);
      generator = 0;
    } else if (c != 'I' && c != ' ') {
      results.refuse(fmt::format("has no factor {} for the relation {}", c, relation));
    }
  }
  return words;
}

} // namespace

double analyseVariance(const Arguments &arguments) {
  Results results(arguments);
  const int64_t replicates = arguments.integer(1);
  const int64_t order = std::clamp<int64_t>(arguments.integer(2), 1, 3);
  if (replicates < 0 || replicates > results.matrix.rank)
    results.refuse(fmt::format("has no dimension {} to hold replicates", replicates));
  Factors all = 0;
  for (int d = 0; d < results.matrix.rank; ++d)
    if (d + 1 != replicates && results.cells(1U << d).size() > 1)
      all |= 1U << d;

  const auto cells = results.cells(all);
  const auto totalFreedom = static_cast<double>(results.data.size() - 1);
  results.sweep(0);
  const double totalSquares = results.sumOfSquares();
  double errorFreedom = totalFreedom;
  bool orthogonal = true;
  std::vector<Term> terms;
  for (const Factors factors : termsOf(all)) {
    if (std::popcount(factors) == 2)
      orthogonal &= results.isBalanced(factors);
    if (std::popcount(factors) > order)
      continue;
    double freedom = 1;
    for (Factors rest = factors; rest; rest &= rest - 1)
      freedom *= static_cast<double>(results.cells(rest & -rest).size() - 1);
    terms.push_back({factors, results.sweep(factors), freedom});
    errorFreedom -= freedom;
  }
  // Two terms are confounded unless their factors together are balanced.
  for (const Term &a : terms)
    for (const Term &b : terms)
      orthogonal &= a.factors == b.factors || results.isBalanced(a.factors | b.factors);

  const double errorSquares = results.sumOfSquares();
  const bool testable = orthogonal && errorFreedom > 0 && errorSquares > 1e-24 * totalSquares;
  results.print("ANOVA of {}", label(arguments.sim, results.matrix));
  if (!testable) {
    results.print("No F test: {}.", orthogonal ? "nothing is left to estimate the error from"
                                               : "the design is not orthogonal for these terms");
    printCells(results, cells, 0);
    return 0;
  }

  const double errorMeanSquare = errorSquares / errorFreedom;
  results.print("{:<8}{:>18}{:>9}{:>16}{:>12}{:>14}", "Source", "Sum of squares", "Freedom",
                "Mean square", "F", "Critical F");
  for (const auto &[factors, squares, freedom] : terms)
    results.print("{:<8}{:>18.3f}{:>9}{:>16.3f}{:>12.3f}{:>14.2f}", letters(factors), squares,
                  freedom, squares / freedom, squares / freedom / errorMeanSquare,
                  criticalF(freedom, errorFreedom));
  results.print("{:<8}{:>18.3f}{:>9}{:>16.3f}", "Error", errorSquares, errorFreedom,
                errorMeanSquare);
  results.print("{:<8}{:>18.3f}{:>9}", "Total", totalSquares, totalFreedom);
  const double standardError = std::sqrt(errorMeanSquare);
  printCells(results, cells,
             standardError * quantile(boost::math::students_t(errorFreedom), 0.975));
  tabulateResiduals(results);
  return standardError;
}

double analyseEffects(const Arguments &arguments) {
  Results results(arguments);
  const int64_t rank = results.matrix.rank;
  if (std::count(results.matrix.sizes.begin(), results.matrix.sizes.end(), 2) != rank)
    results.refuse("must have two levels in each dimension");
  const std::vector<Factors> words = definingWords(results, arguments.text(1));
  const auto runs = static_cast<double>(results.data.size());
  const auto contrast = [&](Factors factors, bool weighted) {
    double sum = 0;
    for (const auto &[levels, value] : results.data) {
      const bool negative = std::ranges::count(project(levels, factors), 1) % 2;
      sum += (negative ? -1 : 1) * (weighted ? value : 1);
    }
    return sum;
  };
  const auto isConstant = [&](Factors word) { return std::abs(contrast(word, false)) == runs; };
  if (results.data.size() * words.size() != size_t{1} << rank ||
      !std::ranges::all_of(words, isConstant))
    results.refuse("does not hold the runs of that fraction");

  const double grandMean = contrast(0, true) / runs;
  results.sweep(0);
  const double totalSquares = results.sumOfSquares();
  double errorSquares = 0, errorFreedom = 0;
  std::vector<Factors> leaders, seen = words;
  for (const Factors term : termsOf((1U << rank) - 1)) {
    if (std::ranges::count(seen, term))
      continue;
    leaders.push_back(term);
    for (const Factors word : words)
      seen.push_back(term ^ word);
    if (std::popcount(term) > 1) {
      errorSquares += contrast(term, true) * contrast(term, true) / runs;
      ++errorFreedom;
    }
  }

  results.print("Effects in {}", label(arguments.sim, results.matrix));
  results.print("{:<24}{:>14}{:>18}{:>12}{:>14}", "Alias group", "Effect", "Sum of squares", "F",
                "Critical F");
  for (const Factors term : leaders) {
    std::vector<std::string> aliases;
    aliases.reserve(words.size());
    for (const Factors word : words)
      aliases.push_back(letters(term ^ word));
    const double effect = 2 * contrast(term, true) / runs, squares = runs * effect * effect / 4;
    results.print("{:<24}{:>14.3f}{:>18.3f}{}", fmt::to_string(fmt::join(aliases, " = ")), effect,
                  squares,
                  std::popcount(term) == 1 && errorSquares > 0
                      ? fmt::format("{:>12.3f}{:>14.2f}", squares * errorFreedom / errorSquares,
                                    criticalF(1, errorFreedom))
                      : "");
  }
  results.print("{:<38}{:>18.3f}   with {} degrees of freedom", "Error", errorSquares,
                errorFreedom);
  results.print("{:<38}{:>18.3f}", "Total", totalSquares);
  results.print("{:<24}{:>14.3f}", "Grand mean", grandMean);
  return 0;
}

} // namespace gpssc::rt
