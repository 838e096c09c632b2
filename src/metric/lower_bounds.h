// Proven lower bounds on the distances between points, in three tiers of rising cost: a box around
// some points' leading coordinates, two points' heads (principal_axes.h), and their whole rows in
// 16-bit integers. No tier exceeds the last, so only that one can decide a bit of a result.
//
// Let rounding move two points by e and f, and leave them r apart. For any t between 0 and 1, their
// true distance d has
//   d^2 >= (1 - t) r^2 - (e + f)^2 / t >= (1 - t) (r^2 - 2 e^2 / t - 2 f^2 / t).
// So each point gives up a slack of its own in advance. Manhattan's distance needs only r - e - f.
#pragma once

#include <optional>
#include <vector>

#include "metric/principal_axes.h"
#include "metric/rows.h"

namespace hk {

// Bounds are held as keys, which are squared if the metric is Euclidean, and scaled.
class LowerBounds {
 public:
  static constexpr Index kLeading = 16;
  // The t above. It is what a bound loses between points that lie well apart.
  static constexpr double kLoss = 0x1p-11;
  static constexpr double kUnderflow = 0x1p-100;

  // The chosen rows, which are complete, under a metric that has bounds. O(n p).
  LowerBounds(const Rows& rows, Span<const Index> chosen, Measure measure, Context& context);

  // Moves a point to `row` + `shift`, inside the hull of the data. `spread` is added to each of its
  // squared distances. Threads may move distinct points at once.
  void place(Index point, const double* row, const double* shift, double spread);

  const ShortRows& whole() const { return whole_; }
  // The whole rows, where no head rules out enough to pay.
  const ShortRows& first_tier() const { return heads_ ? *heads_ : whole_; }
  // A short head of each point, for boxes. It has no columns if there are too few points to pay.
  MatrixView leading() const;
  // What to add, for each of two points, to the squared distance between their leading coordinates.
  double leading_term(Index point) const { return terms_[point].leading; }

  bool takes_root() const { return takes_root_; }
  // The bound from a key of the whole rows is key * unit(), or the root of that.
  double unit() const { return unit_; }
  double bound(double key) const {
    const double value = greater(key, 0.0) * unit_;
    return takes_root_ ? root(value) : value;
  }
  // A pair whose key in any tier is above this has a bound above `distance`.
  float reach(double distance) const {
    // Above any key, yet finite, so that a cleared place stays out of reach.
    constexpr double kFarthest = 0x1p120;
    const double key = (takes_root_ ? distance * magnitude(distance) : distance) * per_unit_;
    return static_cast<float>(greater(lesser(key + kUnderflow, kFarthest), -kFarthest));
  }
  double slack(Index point) const { return terms_[point].slack; }
  // A pair with this much slack in all, and a key below the result, is nearer than any with `key`.
  // That is the inequality above, the other way round.
  static double least_key(double key, double slack) { return key * (1 - 3 * kLoss) - 3 * slack; }
  // The same for bounds.
  double least_bound(double distance, double slack) const {
    return bound(least_key((takes_root_ ? distance * distance : distance) / unit_, slack));
  }
  // Whether the slack is a large part of a key of the whole rows, as in tight clumps far apart.
  bool is_loose(float key, Index a, Index b) const {
    constexpr double kTightRatio = 32;
    return key < kTightRatio * (terms_[a].slack + terms_[b].slack);
  }

  // Rough nanoseconds for one pair, in tiles.
  static double pair_cost(Index columns) { return 0.2 + 0.01 * columns; }

 private:
  struct Terms {
    double square;
    double slack;
    double leading;
  };

  void place_whole(Index point, const double* row, const double* shift, double spread);
  void place_head(Index point);
  Index best_head(Span<const Index> sample) const;

  Measure measure_;
  bool takes_root_;
  bool wide_;
  std::vector<double> origin_;
  double scale_;
  double unit_;
  double per_unit_;  // and the loss of one tier against the next
  ShortRows whole_;
  std::vector<Terms> terms_;
  std::optional<PrincipalAxes> axes_;
  std::optional<ShortRows> heads_;
  Index leading_columns_ = 0;
  Buffer<double> leading_;
};

}  // namespace hk
