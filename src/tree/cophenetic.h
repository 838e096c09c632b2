// The height at which each pair of leaves first shares a cluster. O(n^2) time, O(n) memory.
#pragma once

#include <vector>

#include "metric/distance_rows.h"
#include "tree/dendrogram.h"

namespace hk {

class CopheneticRows : public DistanceRows {
 public:
  // The objects are the chosen `leaves`, in that order.
  CopheneticRows(const Dendrogram& tree, const std::vector<Index>& leaves);
  void read(Index row, std::vector<double>& room, double* out) const override;

 private:
  // Going up from a node: the places that its parent adds, and at what height.
  struct Climb {
    Index parent;
    Index first;
    Index size;
    double height;
  };

  std::vector<Index> leaves_;
  std::vector<Index> place_;
  std::vector<Climb> climbs_;
};

// Pearson's correlation over all pairs of n objects.
double correlate_rows(const DistanceRows& a, const DistanceRows& b, Index n, Context& context);

}  // namespace hk
