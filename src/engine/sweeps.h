// A reducible linkage in a few passes over the pairs, for any metric and in bounded memory.
//
// Each sweep finds shortlists, and all that they prove is merged. Once the clusters that are left
// fit in a matrix, the same is done on ever smaller matrices, and replay finishes.
#pragma once

#include <functional>
#include <vector>

#include "engine/shortlists.h"
#include "linkage/pooling.h"

namespace hk {

struct SweepSettings {
  Linkage linkage;
  double margin;  // for near ties; with one, an attempt ends as soon as it meets any
  double memory;  // bytes
  // Replay is faster than sweeps up to this many clusters.
  Index replay_up_to;
};

// Both append their merges to `attempt`, children first but not in order of height.

// For a source that stores its distances. It needs at most one more copy of them.
void sweep_stored(const PairSource& source, std::vector<double> weights,
                  const SweepSettings& settings, Attempt& attempt, Context& context);

// For a source that computes its distances, carrying on from `partition`.
void sweep_computed(const PairSource& source, Partition& partition, const SweepSettings& settings,
                    Attempt& attempt, Context& context);

}  // namespace hk
