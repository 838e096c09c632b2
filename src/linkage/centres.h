// Clusters that are known by their centres alone. With g the distance between two centres, and v a
// cluster's mean squared distance from its own:
//   centroid, median                         g^2
//   ward.D2                                  g^2 times Ward's factor
//   average, mcquitty on 1 - similarity      (g^2 + v + v') / 2
//
// A centre is held as a shift from the row that names it. A tight clump far from the origin would
// otherwise lose the digits that tell its clusters apart.
#pragma once

#include <vector>

#include "linkage/cluster_distance.h"
#include "linkage/linkage.h"
#include "metric/lower_bounds.h"

namespace hk {

class Centres : public ClusterDistance {
 public:
  // Whether centres decide `linkage`, for complete rows. `measure` gives squares if the linkage
  // works on them.
  static bool suffice(Linkage linkage, Measure measure);

  // Object i is row objects[i]. `bounds`, unless null, has a point for each. Both must outlive
  // this.
  Centres(const Rows& rows, std::vector<Index> objects, std::vector<double> weights,
          Linkage linkage, Measure measure, LowerBounds* bounds, Context& context);

  double weight(Index cluster) const override { return weight_[cluster]; }
  void measure(Index cluster, Span<const Index> others, double limit, double* out,
               int worker) override;
  void merge(Index keep, Index gone, double height) override;
  // Measuring never costs more than a neighbour pass would.
  Offset take_work() override { return 0; }

  double distance(Index a, Index b) const;
  // Moves the point of a cluster, or of every cluster, to its centre. The bounds then hold for the
  // distances between clusters, before Ward's factor.
  void update_bounds(Index cluster);
  void update_bounds();
  const LowerBounds& bounds() const { return *bounds_; }

 private:
  const double* row(Index cluster) const { return rows_[objects_[cluster]]; }
  const double* shift(Index cluster) const {
    return (shift_[cluster].empty() ? no_shift_ : shift_[cluster]).data();
  }
  double squared_distance(Index a, Index b) const;

  const Rows& rows_;
  std::vector<Index> objects_;
  Linkage linkage_;
  Measure measure_;
  Context& context_;
  LowerBounds* bounds_;
  std::vector<char> moved_;       // since its point was placed
  std::vector<double> weight_;    // 0 once the cluster has been absorbed
  std::vector<double> variance_;  // 0 where the linkage does not use it
  std::vector<std::vector<double>> shift_;
  std::vector<double> no_shift_;
};

}  // namespace hk
