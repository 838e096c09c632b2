// Single linkage for any distances in linear memory: Boruvka's method on the shortlists of a sweep,
// which mostly finishes the tree, and then on those of the components that are left.
#pragma once

#include "metric/pair_source.h"
#include "tree/merges.h"

namespace hk {

// The edges of the spanning tree, in no order; too few if some would be infinite.
Merges sweep_spanning_tree(const PairSource& source, Context& context);

}  // namespace hk
