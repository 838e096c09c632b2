// The distances between groups of objects whose distances are stored, streamed row by row.
#pragma once

#include "linkage/partition.h"
#include "metric/triangle.h"

namespace hk {

// The most memory that contract() holds, its result included: at most twice that result.
double contraction_bytes(const Groups& groups);

// The linkage must be reducible. One pass over `stored`.
Triangle contract(const PairSource& stored, const Groups& groups, Linkage linkage,
                  Context& context);

}  // namespace hk
