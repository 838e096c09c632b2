// A tree from the centres of clusters, in linear memory and for any number of columns.
//
// A reducible linkage merges in rounds, from neighbour lists. Centroid and median take the generic
// driver, over scans of the centres.
#pragma once

#include "index/passes.h"

namespace hk {

// `passes` reads centres, and gets the merges. Those of a reducible linkage are not in order of
// height.
void merge_by_centres(Passes& passes, Context& context);

}  // namespace hk
