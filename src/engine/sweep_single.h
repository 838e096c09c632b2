// Single linkage for any distances in linear memory: Boruvka's method on the shortlists of a sweep,
// which mostly finishes the tree, and then on those of the components that are left.
#pragma once

#include "engine/passes.h"

namespace hk {

// Both return the edges of the spanning tree, in no order; too few if some would be infinite.
Merges sweep_spanning_tree(const Triangle& distances, Context& context);
// `points` are the objects of `passes`.
Merges sweep_spanning_tree(const Points& points, const Passes& passes, Context& context);

}  // namespace hk
