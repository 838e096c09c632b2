// A search on as many whole rows of the distance matrix as fit in memory.
//
// It serves what neighbour passes cannot: data with hubs, which fill every neighbour list and leave
// it nothing to prove once they have merged. The row of a union follows from the rows of its parts,
// and a missing row is pooled from the members.
#pragma once

#include <memory>
#include <vector>

#include "linkage/partition.h"
#include "metric/points.h"
#include "search/neighbour_search.h"

namespace hk {

// Searches among `clusters`, and applies merges to `partition` too. The linkage is reducible, and
// `points` has no missing distance and is not scaled by weights.
std::unique_ptr<NeighbourSearch> row_search(const Points& points, Partition& partition,
                                            const std::vector<Index>& clusters, Linkage linkage,
                                            double memory, Context& context);

}  // namespace hk
