// Single linkage by Boruvka's method on a k-d tree (March, Ram and Gray 2010).
#pragma once

#include "engine/kd_tree.h"
#include "tree/merges.h"

namespace hk {

// The edges of the spanning tree between slots, in no order, with squared lengths.
Merges kd_spanning_tree(KdTree& tree, Context& context);

// Whether a search opens fewer than `most_work` leaves and nodes, on average over a fixed sample of
// points. Unlike a clock, that is the same on every machine. The search is for a few neighbours, or
// if `far` for the nearest point outside the asker's sixteenth of the tree. Tags must be 0.
bool kd_search_within(KdTree& tree, double most_work, bool far, Context& context);

}  // namespace hk
