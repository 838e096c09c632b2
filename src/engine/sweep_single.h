// Single linkage for any distances in linear memory: Boruvka's method on the shortlists of a sweep,
// which mostly finishes the tree, and then on those of the components that are left.
#pragma once

#include <functional>

#include "engine/shortlists.h"
#include "linkage/partition.h"

namespace hk {

// Sweeps the distances between groups, or between single objects if that is null.
using Sweeper = std::function<Shortlists(const Groups* groups, Index length)>;

// The edges of the spanning tree, in no order; too few if some would be infinite.
Merges sweep_spanning_tree(const PairSource& source, const Sweeper& sweeper, Context& context);

}  // namespace hk
