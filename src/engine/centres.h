// A tree from the centres of clusters, in linear memory and for any number of columns.
//
// Neighbour passes over the centres that are left merge what their lists prove, for as
// long as that pays. The rest, and all of centroid and median, are left to the generic driver.
#pragma once

#include <vector>

#include "index/passes.h"

namespace hk {

// Centres::suffice() must hold. Neighbour passes stop at `scan_up_to` clusters. Children come
// first, but the merges of a reducible linkage are not in order of height.
Merges merge_by_centres(const Passes& passes, Index scan_up_to, Context& context);

}  // namespace hk
