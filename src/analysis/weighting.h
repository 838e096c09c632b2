// Weighing the days of a window: by each series' volatility at the time, and by their age.
#pragma once

#include "analysis/panel.h"
#include "base/context.h"
#include "metric/metric.h"

namespace hk {

// The steps, in order. An empty span or a decay of 0 leaves its step out.
struct Weighting {
  Span<const double> market;  // is subtracted from each series
  // Each value is divided by the root mean square so far, in which older days fade by this factor.
  // The day itself counts, so no result exceeds 1 / sqrt(1 - decay).
  double decay;
  // Of the days' weights. Series are ranked and centred as `measure` would, and then multiplied by
  // these. Their cosines are then weighted correlations.
  Span<const double> roots;
  Measure measure;
};

// Missing values stay missing. O(days) for each series.
void weigh_series(ConstPanel series, const Weighting& weighting, Panel out, Context& context);

}  // namespace hk
