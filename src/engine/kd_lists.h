// Every point's few nearest neighbours in a k-d tree.
//
// The points of a leaf search together, one to a lane. They share the walk through the tree, and
// keep their lists in order without a branch.
#pragma once

#include "engine/kd_tree.h"
#include "engine/shortlists.h"

namespace hk {

// Of slots, by squared distance. No slot may be dead. Ties fall in no stated order.
Shortlists lists_by_leaf(const KdTree& tree, Context& context);

}  // namespace hk
