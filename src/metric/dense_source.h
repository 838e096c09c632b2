// The rows of a dense matrix as the objects of a fit.
#pragma once

#include "metric/source.h"

namespace hk {

class DenseSource : public Source {
 public:
  // `rows` must outlive this and all that it gives.
  DenseSource(const Rows& rows, Measure measure, bool wide)
      : rows_(rows), measure_(measure), wide_(wide) {}

  Index size() const override { return rows_.size(); }
  Measure measure() const override { return measure_; }
  std::unique_ptr<ComputedPairs> distances(Span<const Index> objects) const override;
  std::unique_ptr<ComputedPairs> quick_distances(Span<const Index> objects,
                                                 Context& context) const override;
  const Rows* coordinates() const override { return rows_.any_missing() ? nullptr : &rows_; }
  bool has_tight_bounds(Context& context) const override;
  std::unique_ptr<LowerBounds> lower_bounds(Span<const Index> objects,
                                            Context& context) const override;

 private:
  bool has_bounds() const { return !rows_.any_missing() && measure_.is(MetricTraits::kHasBounds); }

  const Rows& rows_;
  Measure measure_;
  bool wide_;
};

}  // namespace hk
