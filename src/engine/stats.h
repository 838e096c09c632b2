// The stats-compatible engine: any distances and any linkage, with the ties and rounding of stats.
// It holds one triangle of distances.
#pragma once

#include <vector>

#include "engine/request.h"
#include "metric/pair_source.h"

namespace hk {

// Runs a second time, with care, if the distances are of extreme size. If `squared`, the source
// gives squares and the heights are their roots.
Merges fit_as_stats(const PairSource& source, bool squared, const Request& request,
                    Context& context);

// The weights that scale the first distances. The `members` of stats leave them as they are.
std::vector<double> first_weights(const Request& request);

// Whether a height is so small that it may have lost digits.
bool lost_to_underflow(const Merges& merges, const PairSource& source);

void take_roots(Merges& merges);

}  // namespace hk
