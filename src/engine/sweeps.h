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

// For data and any linkage but single, carrying on from `partition`. Where shortlists prove too
// little, as for centroid and median, cached rows take their place. Those two merge in order.
void sweep_computed(const Passes& passes, Partition& partition, const SweepSettings& settings,
                    Attempt& attempt, Context& context);

}  // namespace hk
