#include "engine/kd_spanning_tree.h"

#include <algorithm>
#include <cfloat>

#include "driver/boruvka.h"
#include "index/kd_nearest.h"

namespace hk {
namespace {

// A tie is of no use, and between far bands all distances may round to the same.
HK_INLINE double just_below(double square) { return square * (1 - DBL_EPSILON / 2); }

// Tags are components.
struct NearestForeign : OpensAll {
  static constexpr int kSorted = 2;
  double component;
  double limit;
  Neighbour best;

  template <class V>
  HK_INLINE V bound(const V& square, const V& low, const V& high) const {
    return choose((low == component) & (high == component), V(kInfinity), square);
  }
  HK_INLINE void visit(Index other, double distance) {
    best = {other, distance};
    limit = just_below(distance);
  }
};

class KdForeignSearch : public ForeignSearch {
 public:
  KdForeignSearch(KdTree& tree, Context& context) : tree_(tree), context_(context) {}

  void set_components(Span<const Index> component_of) override {
    context_.parallel_each(tree_.size(), 1,
                           [&](Index slot) { tree_.tag(slot) = component_of[slot]; });
    tree_.refit_tags(context_);
  }
  Neighbour nearest_foreign(Index slot, double limit) const override {
    return search<false>(slot, limit);
  }
  double clearance(Index first) const override {
    static_assert(kBlock == KdTree::kLeaf);
    return search<true>(first, kInfinity).distance;
  }

 private:
  template <bool kFromLeaf>
  Neighbour search(Index slot, double limit) const {
    return vectorised(context_.wide_vectors(), [&](auto target) HK_KERNEL {
      NearestForeign query{
          {}, tree_.tag(slot), just_below(std::min(limit, DBL_MAX)), {kNone, limit}};
      tree_.search<Vec<decltype(target)>, false, kFromLeaf>(slot, query);
      return query.best;
    });
  }

  KdTree& tree_;
  Context& context_;
};

}  // namespace

Merges kd_spanning_tree(KdTree tree, Context& context) {
  context.begin_stage("Merging", 2.0 * tree.size());
  const NeighbourLists lists = few_nearest(tree, context);
  KdForeignSearch search(tree, context);
  return span(lists, search, context);
}

}  // namespace hk
