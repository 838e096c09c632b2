// Distances computed from data as they are asked for.
//
// Rows are packed in panels of eight, column by column. The kernel holds a few rows against one
// panel in registers, so that it vectorises across pairs.
#pragma once

#include <vector>

#include "metric/pair_source.h"
#include "metric/rows.h"

namespace hk {

class Points : public PairSource {
 public:
  static constexpr Index kPanel = 8;

  // The chosen rows, in that order. `rows` must outlive this.
  Points(const Rows& rows, Span<const Index> chosen, Measure measure, bool wide);
  Points(const Rows& rows, Measure measure, bool wide);

  Index size() const override { return count_of(chosen_); }
  double pair_cost() const override;
  Index tile_width() const override;
  void tile(Span<const Index> rows, Index begin, Index end, Tile& tile) const override;
  void block(Span<const Index> rows, Span<const Index> columns, double* out) const override;

  const Rows& rows() const { return rows_; }
  const std::vector<Index>& chosen() const { return chosen_; }
  Measure measure() const { return measure_; }

  // As block(), for rows of other data.
  void block_from(const Rows& others, Span<const Index> rows, Span<const Index> columns,
                  double* out) const;

  // The distances from some rows of `others` to points begin to end - 1, a line every `stride`
  // values. `begin` is a multiple of kPanel, and lines are written in whole panels.
  void lines(const Rows& others, Span<const Index> rows, Index begin, Index end, double* out,
             Offset stride) const;

 private:
  const Rows& rows_;
  std::vector<Index> chosen_;
  Measure measure_;
  bool wide_;
  Buffer<double> panels_;
  std::vector<char> incomplete_panels_;
};

}  // namespace hk
