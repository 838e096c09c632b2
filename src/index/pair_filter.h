// Rules out the pairs of points that lie beyond the radius of both, tier by tier.
#pragma once

#include <vector>

#include "linkage/linkage.h"
#include "metric/lower_bounds.h"
#include "metric/short_panels.h"

namespace hk {

// Points go by their places in the filter.
class PairFilter {
 public:
  struct Candidate {
    Index row;
    Index column;
    float key;
  };

  // Distances are scaled by Ward's factor, if there are `ward_weights`. `bounds` must outlive this.
  PairFilter(const LowerBounds& bounds, std::vector<Index> points, std::vector<double> ward_weights,
             Context& context);

  Index size() const { return count_of(points_); }
  Index point(Index place) const { return points_[place]; }
  const LowerBounds& bounds() const { return bounds_; }
  double pair_cost() const { return LowerBounds::pair_cost(bounds_.first_tier().columns()); }

  // A pair is out if its key is above the greater reach times the sum of both shares.
  float reach(double radius) const { return bounds_.reach(radius * per_weight_); }
  float share(Index place) const { return shares_[place]; }

  // Writes the pairs of rows top to bottom - 1 and columns begin to end - 1 that pass the first
  // tier, and returns their number. Both lists of reaches start at their first place. `begin` is a
  // multiple of ShortPanels::kPanel, and columns are read in whole panels.
  Index first_tier(Index top, Index bottom, const float* row_reach, Index begin, Index end,
                   const float* column_reach, Candidate* out) const;
  // Gives pairs the keys of their whole rows.
  void last_tier(Span<Candidate> pairs) const;
  // These take such a pair.
  double bound(const Candidate& pair) const {
    const double bound = bounds_.bound(pair.key);
    if (ward_weights_.empty()) return bound;
    return bound * Ward::factor(ward_weights_[pair.row], ward_weights_[pair.column]);
  }
  bool is_loose(const Candidate& pair) const {
    return bounds_.is_loose(pair.key, points_[pair.row], points_[pair.column]);
  }

  // After its point has moved.
  void update(Index place) { panels_.put(place, points_[place]); }
  void remove(Index place) { panels_.clear(place); }

 private:
  const LowerBounds& bounds_;
  std::vector<Index> points_;
  std::vector<double> ward_weights_;
  double per_weight_ = 1;  // one over the least weight
  std::vector<float> shares_;
  ShortPanels panels_;
  bool wide_;
};

}  // namespace hk
