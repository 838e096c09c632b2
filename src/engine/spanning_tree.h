// Single linkage for any distances in linear memory: Boruvka's method on the lists of a
// neighbour pass, which mostly finishes the tree, and then on those of the components that are
// left.
#pragma once

#include "index/passes.h"

namespace hk {

// Both return the edges of the spanning tree, in no order; too few if some would be infinite.
Merges spanning_tree(const Triangle& distances, Context& context);
// `passes` reads distances.
Merges spanning_tree(Passes& passes, Context& context);

}  // namespace hk
