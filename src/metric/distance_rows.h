// Distances that are read one whole row at a time.
#pragma once

#include <vector>

#include "base/context.h"

namespace hk {

class DistanceRows {
 public:
  virtual ~DistanceRows() = default;
  // Writes the distances from object `row` to all later ones. Each thread brings its own `room`.
  virtual void read(Index row, std::vector<double>& room, double* out) const = 0;
};

// Some distinct objects of a stored triangle of n. In increasing order they are read fastest.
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

// Calls visit(row, worker) for each row that has a later one.
template <class Visit>
void for_each_row(Index n, Context& context, Visit visit) {
  context.begin_stage("Reading distances", static_cast<double>(pair_count(n)));
  context.parallel_ranges(n - 1, n / 16.0, [&](Index first, Index last, int worker) {
    for (Index row = first; row < last; ++row) visit(row, worker);
    context.advance(pair_count(n - first) - pair_count(n - last));
  });
}

// Writes all distances between n objects in the layout of a `dist`.
void write_rows(const DistanceRows& rows, Index n, double* out, Context& context);

}  // namespace hk
