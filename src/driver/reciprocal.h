// Merges mutual nearest neighbours, for a reducible linkage and any way of finding neighbours.
//
// While it pays, each round searches on all threads and merges every mutual pair at once. When
// rounds stall, as on points ever farther apart, it follows chains of nearest neighbours instead
// (Murtagh 1983, doi:10.1093/comjnl/26.4.354), which costs a few searches a merge on any input.
#pragma once

#include <vector>

#include "search/neighbour_search.h"

namespace hk {

// Merges until at most `goal` clusters are left, or no pair can be proven mutual. The merges are
// not in order of height.
//
// It can run in stages. `known` is empty, or holds the nearest of each cluster or else kNone. On
// return it holds what is still known. If clusters are renumbered between stages, what is known may
// break the tie rule; that can slow rounds down, and chains then settle the ties.
Merges merge_reciprocal(NeighbourSearch& search, Index goal, Array<Neighbour>& known,
                        Context& context);

// The same, where the merges call cluster i of `search` by `names[i]`.
Merges merge_reciprocal(NeighbourSearch& search, Index goal, const std::vector<Index>& names,
                        Context& context);

}  // namespace hk
