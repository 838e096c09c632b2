// The nearest few points to each point of a k-d tree, and what finding them costs.
#pragma once

#include "index/kd_tree.h"
#include "index/neighbour_lists.h"

namespace hk {

// By slot, with reduced distances.
NeighbourLists few_nearest(const KdTree& tree, Context& context);

// The same, of any length below the number of points.
NeighbourLists nearest(const KdTree& tree, Index length, Context& context);

// Whether a search for a few neighbours opens fewer than `most_work` leaves and nodes, on average
// over a fixed sample. Unlike a clock, that is the same on every machine. The searches start from
// points, or if `far` from halfway between two of them.
bool kd_search_within(const KdTree& tree, double most_work, bool far, Context& context);

// Whether such a search leaves most of the tree unopened, in a tree of a few of the `points`.
bool kd_prunes_sample(MatrixView points, Norm norm, Context& context);

}  // namespace hk
