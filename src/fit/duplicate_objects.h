// Duplicates in a triangle of distances: objects at distance 0 whose other distances all agree, as
// those of identical rows do.
//
// The stats-compatible driver merges duplicates first, in order of label. Under some linkages that
// changes no distance, so the rest of its steps are those that it takes on one object from each set
// of duplicates.
#pragma once

#include "fit/duplicate_rows.h"
#include "linkage/linkage.h"
#include "metric/triangle.h"

namespace hk {

// The other updates round, or count members.
constexpr bool ignores_duplicates(Linkage linkage) {
  return only_compares(linkage) || is_halving(linkage);
}

// All empty unless about half the objects or more are the duplicates of earlier ones, and all other
// distances are positive. The repeats are in the stats-compatible driver's order. One pass over the
// distances.
Distinct deduplicate(const Triangle& distances, Context& context);

}  // namespace hk
