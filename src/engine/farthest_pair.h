// The complete-linkage distance between two clusters of points, without reading every pair.
#pragma once

#include <vector>

#include "engine/kd_tree.h"

namespace hk {

// Clusters of points as linked lists. Each list starts with a few outposts, which lie far apart on
// the cluster's rim, so that the first pairs tried come close to the farthest.
struct PointLists {
  struct List {
    Index head;
    Index tail;
    Index size;
    double radius;  // about the centre
  };

  // Each slot of the tree starts as a cluster of its own.
  PointLists(const KdTree& tree, Context& context);
  const double* point(Index member) const { return points.data() + Offset{member} * dimension; }

  Index dimension;
  Buffer<double> points;
  Array<Index> next;
  Array<List> in_slot;
};

// In the tree, a slot holds its cluster's centre, and as its tag the mean squared distance from it.
// This keeps buffers, so each thread needs its own.
class alignas(kCacheLine) FarthestPair {
 public:
  FarthestPair(const KdTree& tree, PointLists& lists, Context& context)
      : tree_(tree), lists_(lists), p_(lists.dimension), context_(context) {}

  // Slot a absorbs slot b. Its centre must have moved already.
  void merge(Index a, Index b);
  // Chooses the cluster that measure() starts from.
  void aim_from(Index slot);
  // The greatest squared distance across the two, or any value above `limit` if it is above.
  double measure(Index slot, double limit);

 private:
  static constexpr Index kPanel = 8;
  static constexpr Index kOutposts = 2 * kPanel;

  struct Reach {
    const double* point;
    double distance2;  // to the other cluster's centre
  };

  double between(const double* x, const double* y) const;
  Reach scan(Index slot, Index centre, double limit, std::vector<Reach>& all);
  void lead_with_outposts(Span<Index> members, const double* farthest) const;
  template <class V, int kWidth>
  V farthest_in_panel(const double* panel, const double* point) const;
  double narrow(Span<Reach> xs, Span<Reach> ys, double best, double limit);
  double try_all(Span<Reach> few, Span<Reach> many, double best, double limit);

  const KdTree& tree_;
  PointLists& lists_;
  Index p_;
  Context& context_;
  Index aim_ = kNone;
  std::vector<double> outposts_;  // of aim_, column by column
  std::vector<double> room_;
  std::vector<Reach> from_a_;
  std::vector<Reach> from_b_;
};

}  // namespace hk
