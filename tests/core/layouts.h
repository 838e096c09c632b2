// Rows that are hard on bounds and on products.
#pragma once

#include "metric/metric.h"
#include "support.h"

namespace hk {

enum class Pattern {
  kPlain,
  kOffset,
  kUnequal,
  kOutlier,
  kMixedColumns,
  kNearCopies,
  kHubs,
  kFarClumps
};

constexpr Pattern kPatterns[] = {Pattern::kPlain,   Pattern::kOffset,       Pattern::kUnequal,
                                 Pattern::kOutlier, Pattern::kMixedColumns, Pattern::kNearCopies,
                                 Pattern::kHubs,    Pattern::kFarClumps};

inline const Measure kBoundedMeasures[] = {
    {}, {Metric::kManhattan}, {Metric::kCosine}, {Metric::kEuclidean, 2, Form::kSquaredChord}};

// Later columns vary less, so that a few axes hold most of each distance.
inline Numbers laid_out(Pattern pattern, Index n, Index p) {
  Numbers values(random_values().begin(), random_values().begin() + Offset{n} * p);
  for (Index i = 0; i < count_of(values); ++i) {
    const Index row = i / p;
    double& value = values[i];
    if (pattern != Pattern::kHubs) value /= 1 + i % p / 4;
    if (pattern == Pattern::kOffset) value += 1e9;
    if (pattern == Pattern::kUnequal) value = std::ldexp(value, row % 90 - 60);
    if (pattern == Pattern::kOutlier && row == 7) value *= 1e12;
    if (pattern == Pattern::kMixedColumns) value = std::ldexp(value, -(i % p));
    if (pattern == Pattern::kNearCopies && row % 2 == 1) value = values[i - p] + 1e-9 * value;
    if (pattern == Pattern::kHubs) value *= std::exp(4 * random_values()[row]);
    if (pattern == Pattern::kFarClumps) value += row % 3 * 1e4;
  }
  return values;
}

}  // namespace hk
