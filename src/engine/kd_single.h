// Single linkage by Boruvka's method on a k-d tree (March, Ram and Gray 2010).
#pragma once

#include "engine/kd_tree.h"
#include "tree/merges.h"

namespace hk {

// The edges of the spanning tree between slots, in no order, with squared lengths.
Merges kd_spanning_tree(KdTree& tree, Context& context);

// Whether a search for a few neighbours opens fewer than `most_work` leaves and nodes, on average
// over a fixed sample. Unlike a clock, that is the same on every machine. The searches start from
// points, or if `far` from halfway between two of them.
bool kd_search_within(const KdTree& tree, double most_work, bool far, Context& context);

}  // namespace hk
