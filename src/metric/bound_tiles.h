// The lower bounds of whole rows, read in tiles as if they were distances.
#pragma once

#include "metric/lower_bounds.h"
#include "metric/pair_source.h"
#include "metric/short_panels.h"

namespace hk {

class BoundTiles : public TileSource {
 public:
  // Object i is points[i] of `bounds`. Both must outlive this.
  BoundTiles(const LowerBounds& bounds, Span<const Index> points, Context& context)
      : bounds_(bounds),
        points_(points),
        panels_(bounds.whole(), points, context),
        wide_(context.wide_vectors()) {}

  Index size() const override { return count_of(points_); }
  double pair_cost() const override {
    return 0.5 + LowerBounds::pair_cost(bounds_.whole().columns());
  }
  void tile(Span<const Index> rows, Index begin, Index end, Tile& tile) const override;

 private:
  const LowerBounds& bounds_;
  Span<const Index> points_;
  ShortPanels panels_;
  bool wide_;
};

}  // namespace hk
