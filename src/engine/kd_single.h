// Single linkage by Boruvka's method on a k-d tree (March, Ram and Gray 2010).
#pragma once

#include "engine/kd_tree.h"
#include "tree/merges.h"

namespace hk {

// The edges of the spanning tree between slots, in no order, with squared lengths.
Merges kd_spanning_tree(KdTree& tree, Context& context);

// The mean number of leaves and nodes that a search for a few neighbours opens, on a fixed sample
// of points. Unlike a clock, it is the same on every machine.
double kd_search_work(const KdTree& tree, Context& context);

}  // namespace hk
