// The height at which each pair of leaves first shares a cluster. O(n^2) time, O(n) memory.
#pragma once

#include <vector>

#include "base/context.h"
#include "tree/dendrogram.h"

namespace hk {

// Rows of distances between some objects, one at a time.
class DistanceRows {
 public:
  virtual ~DistanceRows() = default;
  // Writes the distances from object `row` to all later ones. Each thread brings its own `room`.
  virtual void read(Index row, std::vector<double>& room, double* out) const = 0;
};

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

// Some objects of a stored triangle of n, in increasing order.
class StoredRows : public DistanceRows {
 public:
  StoredRows(const double* values, Index n, std::vector<Index> objects)
      : values_(values), n_(n), objects_(std::move(objects)) {}
  void read(Index row, std::vector<double>& room, double* out) const override;

 private:
  const double* values_;
  Index n_;
  std::vector<Index> objects_;
};

// Writes all distances between n objects in the layout of a `dist`.
void write_rows(const DistanceRows& rows, Index n, double* out, Context& context);

// Pearson's correlation over all pairs of n objects.
double correlate_rows(const DistanceRows& a, const DistanceRows& b, Index n, Context& context);

}  // namespace hk
