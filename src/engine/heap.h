// Merges the closest pair at every step, for centroid and median, which can invert.
//
// Each cluster queues its distance to its nearest. That stays a lower bound for all clusters it was
// compared with, and any newer one makes its own search, so a stale entry is only looked at again
// when it reaches the top (Muellner 2011, the generic algorithm).
#pragma once

#include <vector>

#include "engine/rounds.h"

namespace hk {

// Merges until `goal` clusters are left, from each cluster's `nearest`. The merges are in order.
Attempt merge_in_order(NeighbourSearch& search, std::vector<Neighbour> nearest, Index goal,
                       double margin, Context& context);

}  // namespace hk
