// The leading principal axes of some points, roughly, and an isometry that is built on them.
//
// With A the axes, scaled so that |A x| <= |x| for all x, the map from x to A x and
// (I - A'A)^(1/2) x keeps all distances. The second part has the squared length |x|^2 - |A x|^2.
// So a point's first few coordinates and the length of the rest, its head, lie no farther from
// another head than the points lie apart. That holds however inexact the axes are.
#pragma once

#include <vector>

#include "metric/short_rows.h"

namespace hk {

class PrincipalAxes {
 public:
  // `count` axes, by orthogonal iteration on the `sample` of `points` (Golub and Van Loan 2013,
  // section 8.2.4). The sample has at least that many points. It takes no BLAS, so that any thread
  // may do this.
  PrincipalAxes(const ShortRows& points, Span<const Index> sample, Index count, Context& context);

  Index size() const { return count_of(factors_); }
  // Writes the first out.size() coordinates of a point.
  void project(const ShortRows& points, Index point, Span<double> out) const;

 private:
  ShortRows axes_;
  std::vector<double> factors_;  // from the integers of each axis to its row of A
};

// Writes the head of a point whose squared length is `square`, from enough of its `coordinates`.
void write_head(const double* coordinates, double square, Span<double> head);

}  // namespace hk
