// Merges the closest pair at every step, for centroid and median, which can invert.
//
// Each cluster queues its distance to its nearest. That stays a lower bound for all clusters it was
// compared with, and any newer one makes its own search, so a stale entry is only looked at again
// when it reaches the top (the generic algorithm of Muellner 2011, arXiv:1109.2378).
#pragma once

#include "search/neighbour_search.h"

namespace hk {

// Merges until `goal` clusters are left. The merges are in order.
// A search may leave out newer clusters, and may once answer kNone with a lower bound.
Attempt merge_generic(NeighbourSearch& search, Index goal, double margin, Context& context);

}  // namespace hk
