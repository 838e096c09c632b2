// The steps that both kinds of fit share.
#pragma once

#include <cfloat>
#include <vector>

#include "fit/request.h"
#include "metric/pair_source.h"
#include "tree/merges.h"

namespace hk {

// Puts the merges of n objects in their final order.
void put_in_order(Merges& merges, Linkage linkage, Index n, Context& context);

// Replay, and again with care if the distances are of extreme size. If `squared`, the source gives
// squares and the heights are their roots.
Merges replay_exactly(const PairSource& source, bool squared, const Request& request,
                      Context& context);

}  // namespace hk
