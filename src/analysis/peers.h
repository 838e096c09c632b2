// The nearest few of some candidates, for each of some objects.
#pragma once

#include "analysis/group_pass.h"
#include "index/neighbour_lists.h"

namespace hk {

// A list for each asker, which never holds itself. Ties go to the earlier candidate, and a missing
// distance comes last. A list that cannot be filled ends in kNone.
NeighbourLists nearest_peers(const Crossing& crossing, Span<const Index> askers,
                             const std::vector<Index>& candidates, Index length, Context& context);

}  // namespace hk
