#include "engine/kd_tree.h"

#include <algorithm>

#include "driver/generic.h"
#include "driver/reciprocal.h"
#include "engine/kd_spanning_tree.h"
#include "search/kd_search.h"

namespace hk {
namespace {

// Average and McQuitty linkage are pooled from the members. Neighbour passes take over for the last
// clusters, which are large, or once the searches have read this share of the pairs.
constexpr Index kMostLeftToPasses = 2000;
constexpr Offset kPairsPerPairRead = 64;
// Fewer clusters than this are not worth a new tree. Members are dearer to measure than centres.
constexpr Index kFewestCentresToRebuild = 200;
constexpr Index kFewestClustersToRebuild = 12;

// The tree is rebuilt when this share of it is left: sooner in more dimensions, where searches are
// dear, unless the generic driver would then have to make them all again.
double share_at_rebuild(Linkage linkage, Index dimension) {
  return std::clamp(is_reducible(linkage) ? 1 - 1.3 / dimension : 0, 1.0 / 3, 0.8);
}

// Merges number the rows by their place in `order`.
Attempt merge_centres(KdTree tree, const Array<Index>& order, bool pools, const Job& job) {
  Context& context = job.context;
  const Linkage linkage = job.request.linkage;
  const Index n = job.source.size();
  const Index dimension = tree.dimension();
  const auto members = pools ? job.source.quick_distances(order, context) : nullptr;
  CentreSearch search(std::move(tree), context.gather(job.request.weights, order), linkage,
                      {members.get(), job.measure, pair_count(n) / kPairsPerPairRead}, job.margin,
                      context);
  const Index fewest = pools ? std::min(n / 8 + 1, kMostLeftToPasses) : 1;
  const double share_left = share_at_rebuild(linkage, dimension);
  Attempt attempt;
  attempt.merges.reserve(n);
  context.begin_stage("Merging", n);
  for (Array<Neighbour> known;;) {
    const bool last = search.size() <
                      (is_geometric(linkage) ? kFewestCentresToRebuild : kFewestClustersToRebuild);
    const Index goal =
        last ? fewest : std::max(fewest, static_cast<Index>(search.size() * share_left));
    const Attempt part = is_reducible(linkage)
                             ? Attempt{merge_reciprocal(search, goal, known, context)}
                             : merge_generic(search, goal, job.margin, context);
    append_merges(attempt.merges, part.merges, search.objects(), context);
    attempt.near_tie = part.near_tie || search.near_tie();
    if (attempt.near_tie || search.spent() || n - count_of(attempt.merges) <= fewest) break;
    search.rebuild(known);
  }
  if (!pools || attempt.near_tie) return attempt;
  Passes passes =
      job.passes(job.member_reading(), {order.begin(), order.end()}, std::move(attempt.merges));
  return merge_computed(passes, job.pass_settings(), context);
}

}  // namespace

Attempt fit_on_kd_tree(KdTree tree, const Job& job) {
  Context& context = job.context;
  const Linkage linkage = job.request.linkage;
  const Index n = job.source.size();
  // A copy, since the tree's memory is freed before the merges are sorted.
  const Array<Index> order =
      context.tabulate(n, [&sorted = tree.order()](Index i) { return sorted[i]; });
  const bool pools = is(linkage, LinkageTraits::kMean);
  Attempt attempt =
      linkage == Linkage::kSingle
          ? Attempt{kd_spanning_tree(std::move(tree), job.request.core_neighbour, context)}
          : merge_centres(std::move(tree), order, pools, job);
  put_in_order(attempt.merges, linkage, n, context);
  if (!pools) job.from_reduced(attempt.merges);
  context.parallel_each(count_of(attempt.merges), 5, [&](Index i) {
    Merge& merge = attempt.merges[i];
    merge = {order[merge.a], order[merge.b], merge.height};
  });
  return attempt;
}

}  // namespace hk
