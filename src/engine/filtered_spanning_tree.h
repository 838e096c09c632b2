// Single linkage from lower bounds: Boruvka's method on the lists of a filtered pass. Whenever they
// prove no more, the objects that leave their component's way out in doubt search again together.
#pragma once

#include "index/passes.h"

namespace hk {

// The edges of the spanning tree, in no order. `passes` reads bounds.
Merges filtered_spanning_tree(Passes& passes, Context& context);

}  // namespace hk
