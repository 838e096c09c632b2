// From a window of series to their tree. A fit and every bootstrap replicate take this same path.
#pragma once

#include <vector>

#include "fit/request.h"
#include "metric/metric.h"
#include "metric/triangle.h"
#include "tree/merges.h"

namespace hk {

// Series stored one after another.
struct Panel {
  double* values;
  Index days;
  Index series;

  Span<double> operator[](Index s) const { return {values + Offset{s} * days, days}; }
};

// Dense linear algebra, which the core takes from its host. Any thread may call these.
struct Algebra {
  // Replaces each series, on its observed days, by its residual from an intercept and `factors`.
  void (*regress_out)(Panel series, Panel factors);
  // The least constant that makes these distances Euclidean when added to all their squares
  // (Lingoes 1971).
  double (*euclidean_shortfall)(const Triangle& distances, Context& context);
};

// The mean of the observed series on each day, or 0 if there is none.
std::vector<double> market_of(Panel series);

// A series that the factors explain in full becomes exactly constant.
void remove_factors(Panel series, Panel factors, const Algebra& algebra, bool wide);

// No series may be constant under an angular measure.
Merges fit_series(Panel series, Measure measure, const Request& request, const Algebra& algebra,
                  Context& context);

}  // namespace hk
