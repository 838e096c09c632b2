#include "engine/kd_single.h"

#include <algorithm>
#include <cfloat>

#include "engine/boruvka.h"

namespace hk {
namespace {

// With this many neighbours of each point, the first rounds need almost no searches.
constexpr Index kNeighbours = 3;

struct FewNearest {
  static constexpr int kSorted = kNeighbours + 1;
  Shortlists& lists;
  Index list;
  double limit = DBL_MAX;

  template <class V>
  HK_INLINE V bound(const V& gap2, const V& /*low*/, const V& /*high*/) const {
    return gap2;
  }
  HK_INLINE void visit(Index other, double distance) {
    lists.offer(list, other, distance);
    limit = std::min(limit, lists.floor(list));
  }
};

// Tags are components.
struct NearestForeign {
  static constexpr int kSorted = 2;
  double component;
  double limit;
  Index found = kNone;

  template <class V>
  HK_INLINE V bound(const V& gap2, const V& low, const V& high) const {
    return choose((low == component) & (high == component), V(kInfinity), gap2);
  }
  HK_INLINE void visit(Index other, double distance) {
    found = distance < limit ? other : found;
    limit = distance;
  }
};

Index list_nearest(const KdTree& tree, Index slot, Shortlists& lists, Index list, bool wide) {
  return vectorised(wide, [&](auto target) HK_KERNEL {
    FewNearest query{lists, list};
    return tree.search<Vec<decltype(target)>, false>(slot, query);
  });
}

class KdForeignSearch : public ForeignSearch {
 public:
  KdForeignSearch(KdTree& tree, Context& context) : tree_(tree), context_(context) {}

  void set_components(Span<const Index> component_of) override {
    context_.parallel_each(tree_.size(), 1,
                           [&](Index slot) { tree_.tag(slot) = component_of[slot]; });
    tree_.refit_tags(context_);
  }
  Neighbour nearest_foreign(Index slot, double limit) const override {
    return nearest<false>(slot, limit);
  }
  double clearance(Index first) const override {
    static_assert(kBlock == KdTree::kLeaf);
    return nearest<true>(first, kInfinity).distance;
  }

   // Returns how many leaves and nodes it opened.
  template <bool kFromLeaf>
  Index search(Index slot, NearestForeign& result) const {
    return vectorised(context_.wide_vectors(), [&](auto target) HK_KERNEL {
      NearestForeign query = result;
      const Index opened = tree_.search<Vec<decltype(target)>, false, kFromLeaf>(slot, query);
      result = query;
      return opened;
    });
  }

 private:
  template <bool kFromLeaf>
  Neighbour nearest(Index slot, double limit) const {
    NearestForeign query{tree_.tag(slot), std::min(limit, DBL_MAX)};
    search<kFromLeaf>(slot, query);
    return {query.found, query.limit};
  }

KdTree& tree_;
  Context& context_;
};

}  // namespace

Merges kd_spanning_tree(KdTree& tree, Context& context) {
  const Index n = tree.size();
  Shortlists lists(n, std::min(kNeighbours, n - 1), context);
  context.begin_stage("Merging", 2.0 * n);
  context.parallel_ranges(n, 100.0 * tree.dimension(), [&](Index first, Index last, int) {
    for (Index slot = first; slot < last; ++slot) {
      list_nearest(tree, slot, lists, slot, context.wide_vectors());
    }
    context.advance(last - first);
  });
  KdForeignSearch search(tree, context);
  return span(lists, &search, context);
}

bool kd_search_within(KdTree& tree, double most_work, bool far, Context& context) {
  constexpr Index kMostSamples = 64;
  const Offset n = tree.size();
  KdForeignSearch foreign(tree, context);
  const auto set_regions = [&](Offset regions) {
    std::vector<Index> region_of(n);
    for (Offset slot = 0; slot < n; ++slot) region_of[slot] = static_cast<Index>(slot * regions / n);
    foreign.set_components(region_of);
  };
  const auto mean_work = [&](Index samples) {
    Shortlists lists(samples, kNeighbours, context);
    std::atomic<Offset> opened{0};
    const double cost = 0.2 * samples * tree.size() * tree.dimension();
    context.parallel_for(samples, cost, [&](Index i, int) {
      const auto slot = static_cast<Index>(n * (2 * i + 1) / (Offset{2} * samples));
      NearestForeign query{tree.tag(slot), DBL_MAX};
      opened += far ? foreign.search<false>(slot, query)
                    : list_nearest(tree, slot, lists, i, context.wide_vectors());
    });
    return static_cast<double>(opened) / samples;
  };
  if (far) set_regions(16);
  // Where the tree is of no use each search reads all of it, and a few are enough to tell.
  const bool within = mean_work(4) < 3 * most_work &&
                      mean_work(static_cast<Index>(std::clamp<Offset>(n / 32, 1, kMostSamples))) < most_work;
  if (far) set_regions(1);
  return within;
}

}  // namespace hk
