// Portfolio weights from a hierarchy: at each split, the two sides share their weight in inverse
// proportion to their risks.
//
// Items lie in a row, and `levels` gives the step at which each meets the next. That can describe a
// tree after leaves have been dropped or added, and also plain halving.
#pragma once

#include <vector>

#include "analysis/panel.h"
#include "base/context.h"

namespace hk {

// Turns returns into vectors whose products are their covariances. A missing return becomes the
// series' beta times the `market`, plus one of its own residuals in turn, so that a short history
// neither lowers its variance nor hides its market risk.
void to_deviations(Panel returns, Span<const double> market, Context& context);

// Hierarchical risk parity (Lopez de Prado 2016, doi:10.3905/jpm.2016.42.4.059): the risk of a side
// is the variance of its inverse-variance portfolio. Item i is series order[i] of `risk`, which
// holds deviations or, if `is_covariance`, that matrix. O(items) times the length of a series.
std::vector<double> risk_parity(ConstPanel risk, bool is_covariance, Span<const Index> order,
                                Span<const int> levels, Context& context);

// The same where the risk of a side is the sum of those of its items (Raffinot 2018,
// doi:10.2139/ssrn.3237540).
std::vector<double> risk_contributions(Span<const double> risks, Span<const int> levels);

}  // namespace hk
