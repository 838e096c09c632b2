// The order of points in a k-d tree (Bentley 1975): each range is split along its widest column.
#pragma once

#include "base/context.h"

namespace hk {

// An order of the rows in which each aligned run of leaf * fan^k of them is one cell. O(n log n).
Array<Index> kd_order(MatrixView points, Index leaf, Index fan, Context& context);

}  // namespace hk
