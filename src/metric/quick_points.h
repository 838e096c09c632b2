// Distances between complete rows, Euclidean at heart or Manhattan's, that may differ from those of
// Points in their last digits.
//
// A single pair is summed along its rows, which needs no packing. Euclidean tiles come from
//   |x - y|^2 = |x - o|^2 + |y - o|^2 - 2 (x - o).(y - o),
// with o amid the data, which saves one operation in three. A pair that would lose more than seven
// bits to cancellation is summed from its differences.
#pragma once

#include "metric/points.h"

namespace hk {

class QuickPoints : public Points {
 public:
  QuickPoints(const Rows& rows, Span<const Index> chosen, Measure measure, Context& context);

  double pair_cost() const override { return Points::pair_cost() * (by_products_ ? 0.6 : 1); }
  void prepare(Context& context) const override {
    pack(&context, by_products_ ? origin_.data() : nullptr);
  }
  void lines(Span<const Index> rows, Index begin, Index end, double* out,
             Offset stride) const override;
  void block(Span<const Index> rows, Span<const Index> columns, double* out) const override;

 private:
  const double* row_of(Index point) const { return rows()[chosen()[point]]; }
  double distance(const double* x, const double* y) const;
  bool products_pay() const;

  std::vector<double> origin_;
  bool by_products_ = false;
  std::vector<double> squares_;  // of the distances from the origin, to the end of the last panel
};

}  // namespace hk
