// Distances between clusters on demand, kept right as the clusters merge.
#pragma once

#include "base/types.h"

namespace hk {

// A cluster is named by one of its objects.
class ClusterDistance {
 public:
  virtual ~ClusterDistance() = default;

  virtual double weight(Index cluster) const = 0;
  // For a distance beyond `limit`, any lower bound beyond it will do. Threads may ask at once.
  virtual void measure(Index cluster, Span<const Index> others, double limit, double* out,
                       int worker) = 0;
  // Merges of distinct clusters may run at once.
  virtual void merge(Index keep, Index gone, double height) = 0;
  // How many pairs of members have been read since the last time this was asked.
  virtual Offset take_work() = 0;
};

}  // namespace hk
