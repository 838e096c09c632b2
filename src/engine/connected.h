// Trees in which only clusters that touch may merge. The distance between two clusters is still
// that of the linkage, over all their members, so heights can fall.
#pragma once

#include "engine/request.h"
#include "metric/source.h"

namespace hk {

// Both return the merges in order. Parts that do not touch are joined last, at a height of NaN.

// The linkage is reducible, or decided by centres. `source` gives squares if it works on them.
Merges fit_connected(const Source& source, const Request& request, Context& context);
// The linkage is reducible.
Merges fit_connected(const PairSource& distances, bool square, const Request& request,
                     Context& context);

}  // namespace hk
