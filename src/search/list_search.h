// Merges proven from the lists of one neighbour pass (after Loewenstein et al. 2008).
//
// A cluster keeps a list of candidates and a radius, within which nothing else lies. Under a
// reducible linkage the radius stays valid as others merge, and a union inherits one from its
// parts. A candidate whose distance is only a lower bound, as it is after a merge, is measured when
// it matters.
#pragma once

#include <memory>
#include <vector>

#include "linkage/cluster_distance.h"
#include "linkage/linkage.h"
#include "search/neighbour_search.h"

namespace hk {

struct ListSettings {
  Linkage linkage;
  bool only_bounds;   // whether the lists hold lower bounds in place of distances
  double margin = 0;  // an answer with a rival within this relative margin counts as unproven
  Offset budget = 0;  // it stops once `between` has done more work than this
};

// `clusters` names, in `between`, the cluster that each list belongs to. Merges are applied to
// `between` too.
std::unique_ptr<NeighbourSearch> list_search(const NeighbourLists& lists, ClusterDistance& between,
                                             const std::vector<Index>& clusters,
                                             ListSettings settings, Context& context);

}  // namespace hk
