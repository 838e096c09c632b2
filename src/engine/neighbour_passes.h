// A tree in a few passes over the pairs, for any metric and in bounded memory.
//
// Each neighbour pass fills the lists, and all that they prove is merged. Where the floors of
// the clusters differ widely, a window takes over. Otherwise, once the clusters that are left fit
// in a matrix, the same is done on ever smaller matrices, and the stats-compatible driver finishes.
#pragma once

#include <vector>

#include "index/passes.h"

namespace hk {

struct PassSettings {
  Linkage linkage;
  double margin;  // for near ties; with one, an attempt ends as soon as it meets any
  double memory;  // bytes
  // The stats-compatible driver is faster than neighbour passes up to this many clusters.
  Index stats_up_to;
};

// In both, children come first, but the merges are not in order of height.

// For stored distances and a reducible linkage. It needs at most one more copy of them.
Attempt merge_stored(const PairSource& source, std::vector<double> weights,
                     const PassSettings& settings, Context& context);

// For data and a reducible linkage other than single, with the merges that `passes` has already.
Attempt merge_computed(Passes& passes, const PassSettings& settings, Context& context);

}  // namespace hk
