// Spearman's correlation from integer ranks, whose products are exact. Ranks are doubled, so that
// the mean rank of ties is whole, and centred. In rows of up to 32,000 values they take 16 bits.
//
// A pair with missing values is ranked anew on the columns that it shares, as cor() does, but with
// no sorting: a walk in order of rank counts the columns that are left.
#pragma once

#include <array>
#include <vector>

#include "base/context.h"

namespace hk {

class Ranks {
 public:
  // What one thread keeps between pairs.
  struct Scratch {
    std::vector<std::int16_t> shorts;
    std::vector<double> doubles;
  };

  Ranks(Index rows, Index columns);
  // `doubled` holds twice each rank, or 0 where a value is missing. Threads may set distinct rows.
  void set(Index row, const Index* doubled);
  // Drops all other rows. `kept` is increasing.
  void keep(Span<const Index> kept);

  // Shorter rows gain nothing over doubles.
  bool has_lines() const { return is_short() && columns_ >= 64; }
  // 1 - correlation, for `rows` against `columns` of `others`, a line every `stride` values. NaN
  // for a pair with a missing value.
  void lines(Span<const Index> rows, const Ranks& others, Span<const Index> columns, double* out,
             Offset stride, bool wide) const;
  // Adds pairs with a missing value to such lines, where many can be done at once.
  void add_incomplete(Span<const Index> rows, const Ranks& others, Span<const Index> columns,
                      double* out, Offset stride, bool wide) const;
  // The same for any one pair. NaN if they share too few columns, or either is constant on those.
  double shared_distance(Index row, const Ranks& others, Index other, Scratch& scratch,
                         bool wide) const;

 private:
  struct Run {
    Index first;
    Index last;
  };
  struct Row {
    Index slot;     // in the arrays below
    double shrink;  // one over its length, or NaN if it has a missing value
    std::vector<Index> missing;
    std::vector<Run> ties;  // places in its order
  };
  template <class Target>
  class Lanes;

  // From the sums of x y, x x and y y.
  static double distance_from(const std::array<double, 3>& sums);

  bool is_short() const { return columns_ <= 32000; }
  std::int16_t* values(Index row) const { return &values_[rows_[row].slot * width_]; }
  std::int16_t* present(Index row) const { return &present_[rows_[row].slot * width_]; }
  Index* order(Index row) const { return &order_[Offset{rows_[row].slot} * columns_]; }

  template <class T>
  void walk(Index row, const std::int16_t* other_has, Index shared, T* out) const;

  Index columns_;
  Offset width_;  // padded with missing columns
  Offset chunk_;  // the products of this many vectors cannot overflow a lane
  std::vector<Row> rows_;
  Buffer<std::int16_t> values_;   // 0 where missing
  Buffer<std::int16_t> present_;  // 0 or 1
  Buffer<Index> order_;           // the columns that are present, by rank
};

}  // namespace hk
