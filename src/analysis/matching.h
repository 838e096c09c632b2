// The one-to-one matching of two groupings that has the most members in common.
#pragma once

#include <vector>

#include "base/context.h"

namespace hk {

// `now` and `before` give the group of each object, or kNone. Returns, for each of the `groups`
// groups of now, its partner; kNone if it has none with a member in common.
//
// Shortest augmenting paths (Jonker and Volgenant 1987, doi:10.1007/BF02278710), over only the
// pairs that overlap.
std::vector<Index> match_groups(Span<const Index> now, Span<const Index> before, Index groups,
                                Context& context);

}  // namespace hk
