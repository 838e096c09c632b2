// Removing common factors from series by least squares. No BLAS takes part, so the residuals have
// the same bits on every machine.
#pragma once

#include <vector>

#include "analysis/panel.h"
#include "base/context.h"

namespace hk {

// The mean of those `chosen` series that are observed on each day, or 0 if there is none.
std::vector<double> market_of(ConstPanel series, Span<const Index> chosen);

// Replaces each series, on its observed days, by its residual from an intercept and `factors`,
// which have no missing value. One that they explain in full becomes exactly constant. `roots`,
// unless empty, are those of the days' weights, and above 0.
//
// A thin QR factorisation by Gram-Schmidt, shared by the series that lack the same days. For f
// factors that is O(days f^2) for each pattern of missing days, and O(days f) for each series.
void remove_factors(Panel series, Panel factors, Span<const double> roots, Context& context);

}  // namespace hk
