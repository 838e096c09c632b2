// A tree in a few passes over the pairs, for any metric and in bounded memory.
//
// Each sweep finds shortlists, and all that they prove is merged. Once the clusters that are left
// fit in a matrix, the same is done on ever smaller matrices, and replay finishes.
#pragma once

#include <vector>

#include "engine/passes.h"

namespace hk {

struct SweepSettings {
  Linkage linkage;
  double margin;  // for near ties; with one, an attempt ends as soon as it meets any
  double memory;  // bytes
  // Replay is faster than sweeps up to this many clusters.
  Index replay_up_to;
};

// Both append their merges to `attempt`, children first but not in order of height.

// For stored distances and a reducible linkage. It needs at most one more copy of them.
void sweep_stored(const PairSource& source, std::vector<double> weights,
                  const SweepSettings& settings, Attempt& attempt, Context& context);

// For data and a reducible linkage other than single, carrying on from `partition`. `points` are
// the objects of `passes`. Where shortlists prove too little, cached rows take their place.
void sweep_computed(const Points& points, const Passes& passes, Partition& partition,
                    const SweepSettings& settings, Attempt& attempt, Context& context);

}  // namespace hk
