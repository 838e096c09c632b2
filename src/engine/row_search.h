// Merges on as many whole rows of the distance matrix as fit in memory.
//
// It serves what sweeps cannot: data with hubs, which fill every shortlist and leave it nothing to
// prove once they have merged. The row of a union follows from the rows of its parts, and a missing
// row is pooled from the members.
#pragma once

#include "linkage/partition.h"
#include "metric/points.h"
#include "tree/merges.h"

namespace hk {

// Merges until `goal` clusters are left, in `partition` too. The linkage is reducible, and `points`
// has no missing distance and is not scaled by weights.
Merges merge_on_rows(const Points& points, Partition& partition, Linkage linkage, Index goal,
                     double memory, Context& context);

}  // namespace hk
