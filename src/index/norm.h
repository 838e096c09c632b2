// How a k-d tree adds up the differences of columns. The total is a reduced distance: a square if
// the metric is Euclidean at heart, and otherwise the distance itself.
#pragma once

#include "metric/metric.h"
#include "metric/terms.h"

namespace hk {

class Norm {
 public:
  // The metric is Euclidean at heart, Manhattan's or the maximum.
  explicit Norm(Measure measure)
      : metric_(measure.euclidean() ? Metric::kEuclidean : measure.metric) {}

  bool is_euclidean() const { return metric_ == Metric::kEuclidean; }
  // A NaN in every column gives NaN.
  template <class T>
  HK_INLINE T add(const T& sum, const T& difference) const {
    if (__builtin_expect(is_euclidean(), 1)) return Squares::reduce(sum, difference, nullptr);
    return metric_ == Metric::kManhattan ? Magnitudes::reduce(sum, difference, nullptr)
                                         : Largest::reduce(sum, difference, nullptr);
  }
  double reduced(double length) const { return is_euclidean() ? length * length : length; }
  double length(double reduced) const { return is_euclidean() ? root(reduced) : reduced; }

 private:
  Metric metric_;
};

}  // namespace hk
