// Merges on a matrix of only the clusters that can merge next.
//
// A cluster's floor is a lower bound on the distance to its nearest, and under a reducible linkage
// it stays one. So all merges below the least floor outside a window of clusters lie inside it.
// Clusters enter in order of floor and leave by merging, and each pair of members is read once.
// The window is small where floors differ widely, as they do in real tables and around hubs.
#pragma once

#include "base/sort.h"
#include "index/passes.h"

namespace hk {

// In both, `floors` has an entry for each cluster, in order.

// A guess at the most clusters that a window would hold.
Index likely_window(Span<const Keyed> floors, Measure measure);

// `passes` gets the merges. It stops short only if a window of `capacity` clusters fills up.
void merge_in_window(Passes& passes, Span<const Keyed> floors, Index capacity, Context& context);

}  // namespace hk
