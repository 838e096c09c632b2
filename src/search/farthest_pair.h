// The complete-linkage distance between two clusters of points, without reading every pair.
#pragma once

#include <vector>

#include "index/kd_tree.h"

namespace hk {

// Clusters of points as linked lists. Each list starts with a few extreme points, which lie far
// apart on the cluster's rim, so that the first pairs tried come close to the farthest.
struct PointLists {
  struct List {
    Index head;
    Index tail;
    Index size;
    double radius;  // about the centre
  };

  // Each slot of the tree starts as a cluster of its own.
  PointLists(const KdTree& tree, Context& context);
  // Keeps the lists of `slots`, in that order, and lays the points of each side by side.
  void repack(Span<const Index> slots, Context& context);
  const double* point(Index member) const { return points.data() + Offset{member} * dimension; }

  Index dimension;
  Buffer<double> points;
  Array<Index> next;
  Array<List> in_slot;
};

// In the tree, a slot holds its cluster's centre, and as its tag the mean squared distance from it,
// or 0 under a norm that is not Euclidean. Distances here are reduced.
// This keeps buffers, so each thread needs its own.
class alignas(kCacheLine) FarthestPair {
 public:
  FarthestPair(const KdTree& tree, PointLists& lists, Context& context)
      : tree_(tree), lists_(lists), p_(lists.dimension), norm_(tree.norm()), context_(context) {}

  // Slot a absorbs slot b. Its centre must have moved already.
  void merge(Index a, Index b);
  // Chooses the cluster that measure() starts from.
  void aim_from(Index slot);
  // The greatest distance across the two, or any value above `limit` if it is above.
  double measure(Index slot, double limit);

  // False if the cluster in a slot, or all in a box, must be beyond `limit`. From any extreme
  // point, a cluster's farthest point is at least as far as its root mean square.
  template <class V>
  HK_INLINE bool may_reach(Index slot, double limit) const {
    const double* value = &tree_.value(slot, 0);
    const double* residual = &tree_.residual(slot, 0);
    return all_within<V>(tree_.tag(slot), limit, [=](Offset column, const V& x) HK_KERNEL {
      return x - value[column * KdTree::kLeaf] - residual[column * KdTree::kLeaf];
    });
  }
  template <class V>
  HK_INLINE bool may_reach(KdTree::Box box, double limit) const {
    return all_within<V>(box.low(p_), limit, [=](Offset column, const V& x) HK_KERNEL {
      return box.outside(column, x);
    });
  }

 private:
  static constexpr double kRounding = 1e-12;
  static constexpr Index kPanel = 8;
  static constexpr Index kExtremePoints = 2 * kPanel;

  struct Reach {
    const double* point;
    double distance;  // to the other cluster's centre
  };

  template <class V, class Difference>
  HK_INLINE bool all_within(double variance, double limit, Difference difference_of) const {
    if (alone_) return true;
    const V most = greatest_sum<V, kPanel>(extremes_.data(), difference_of);
    return (limit * (1 + kRounding) < most + variance).bits() == 0;
  }

  // The lanes' greatest is the greatest distance among the first kWidth points of a
  // panel.
  template <class V, int kWidth, class Difference>
  HK_INLINE V greatest_sum(const double* panel, Difference difference_of) const {
    V sums[kWidth / V::kLanes] = {};
    for (Offset column = 0; column < p_; ++column, panel += kExtremePoints) {
      HK_UNROLL
      for (Offset v = 0; v < kWidth / V::kLanes; ++v) {
        const V difference = difference_of(column, V::load(panel + v * V::kLanes));
        sums[v] = norm_.add(sums[v], difference);
      }
    }
    HK_UNROLL
    for (Index v = 1; v < kWidth / V::kLanes; ++v) sums[0] = greater(sums[v], sums[0]);
    return sums[0];
  }

  double between(const double* x, const double* y) const;
  Reach scan(Index slot, Index centre, double limit, std::vector<Reach>& all);
  void lead_with_extremes(Span<Index> members, const double* farthest) const;
  template <class V, int kWidth>
  V farthest_in_panel(const double* panel, const double* point) const;
  double narrow(Span<Reach> xs, Span<Reach> ys, double best, double limit);
  double try_all(Span<Reach> few, Span<Reach> many, double best, double limit);

  const KdTree& tree_;
  PointLists& lists_;
  Index p_;
  Norm norm_;
  Context& context_;
  Index aim_ = kNone;
  bool alone_ = true;             // whether aim_ is one point, and so has no extreme points
  std::vector<double> extremes_;  // of aim_, column by column
  std::vector<double> room_;
  std::vector<Reach> from_a_;
  std::vector<Reach> from_b_;
};

}  // namespace hk
