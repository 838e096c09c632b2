#include "engine/sweeps.h"

#include <algorithm>
#include <optional>

#include "engine/heap.h"
#include "engine/list_search.h"
#include "engine/replay.h"
#include "engine/row_search.h"
#include "linkage/adjusted.h"
#include "linkage/contraction.h"

namespace hk {
namespace {

// Longer lists prove more merges and cost more to keep. That is worth most when each sweep has to
// compute all pairs again.
constexpr Index kStoredLength = 24;
constexpr Index kComputedLength = 16;
constexpr Index kRepeatedLength = 112;

// Merges what the lists prove, in `partition` too. Merges name clusters as the partition does.
Merges merge_on_lists(const Shortlists& lists, const PairSource& source, Partition& partition,
                      const std::vector<Index>& clusters, const SweepSettings& settings,
                      Offset budget, Context& context) {
  context.begin_stage("Merging", lists.size());
  ListSearch search(lists, source, partition, clusters, settings.linkage, settings.margin, budget,
                    context);
  Merges merges;
  append_merges(merges, merge_in_rounds(search, 1, context), clusters);
  return merges;
}

// Shrinks a matrix by sweeps for as long as that pays. `owned` holds the matrix if it may be
// overwritten; otherwise it is `given`. `names` says what the merges are to call its objects.
void finish_on_matrix(const PairSource* given, std::optional<Triangle> owned,
                      std::vector<double> weights, std::vector<Index> names,
                      const SweepSettings& settings, Attempt& attempt, Context& context) {
  while (is_reducible(settings.linkage) && count_of(names) > settings.replay_up_to) {
    const PairSource& matrix = owned ? *owned : *given;
    const Index n = matrix.size();
    const double spare = owned ? settings.memory - Triangle::bytes(n) : Triangle::bytes(n);
    if (spare < Triangle::bytes(n) / 2) break;
    Partition partition(settings.linkage, weights);
    const Shortlists lists = sweep(matrix, std::min(n - 1, kStoredLength), {}, context);
    const Merges merges = merge_on_lists(lists, matrix, partition, sequence(n), settings,
                                         pair_count(n) / 16 + n, context);
    if (settings.margin > 0) {
      Merges sorted = merges;
      sort_by_height(sorted, context);
      attempt.near_tie = has_close_heights(sorted, settings.margin);
      if (attempt.near_tie) return;
    }
    const std::vector<Index> clusters = partition.clusters();
    const Groups groups = partition.groups(clusters);
    // Too little progress to pay for a smaller matrix: replay does without these merges.
    if (contraction_bytes(groups) > std::min(spare, 0.85 * Triangle::bytes(n))) break;
    append_merges(attempt.merges, merges, names);
    if (clusters.size() == 1) return;
    Triangle smaller = contract(matrix, groups, settings.linkage, context);
    owned.emplace(std::move(smaller));
    weights = partition.weights(clusters);
    names = gather(names, clusters);
  }
  const Updater update{settings.linkage, context.wide_vectors()};
  const Attempt rest = blaming(names, [&] {
    return owned ? replay_in_place(*owned, std::move(weights), update, settings.margin, context)
                 : replay(*given, std::move(weights), update, settings.margin, context);
  });
  append_merges(attempt.merges, rest.merges, names);
  attempt.near_tie |= rest.near_tie;
}

// Merges until `goal` clusters are left.
Merges merge_on_rows(const Passes& passes, Partition& partition, const std::vector<Index>& clusters,
                     Index goal, const SweepSettings& settings, Context& context) {
  const Index count = count_of(clusters);
  // Centroid and median come here first, so their clusters are the points.
  std::optional<Shortlists> lists;
  if (!is_reducible(settings.linkage))
    lists = passes.sweep(nullptr, std::min(count - 1, kComputedLength));
  context.begin_stage("Merging", count - goal);
  RowSearch search(passes.points(), partition, clusters, lists ? &*lists : nullptr,
                   settings.linkage, settings.memory, context);
  Merges merges;
  append_merges(merges,
                lists ? merge_in_order(search, goal, 0, context).merges
                      : merge_in_rounds(search, goal, context),
                clusters);
  return merges;
}

}  // namespace

void sweep_stored(const PairSource& source, std::vector<double> weights,
                  const SweepSettings& settings, Attempt& attempt, Context& context) {
  finish_on_matrix(&source, std::nullopt, std::move(weights), sequence(source.size()), settings,
                   attempt, context);
}

void sweep_computed(const Passes& passes, Partition& partition, const SweepSettings& settings,
                    Attempt& attempt, Context& context) {
  // Up to this cost of a pair, a second pass is cheaper than a matrix of all objects.
  constexpr double kCheapPair = 4;
  const Points& points = passes.points();
  const Adjusted source(points, false, passes.ward_weights(), context.wide_vectors());
  const Index n = points.size();
  const auto most_in_matrix =
      static_cast<Index>(std::clamp<double>(std::sqrt(settings.memory / 4), 2, n));
  // An entry takes 16 bytes, twice over.
  const auto repeated_length =
      static_cast<Index>(std::clamp<double>(settings.memory / 32 / n, 8, kRepeatedLength));
  bool lists_pay = is_reducible(settings.linkage);
  for (;;) {
    const std::vector<Index> clusters = partition.clusters_by_size();
    const Index count = count_of(clusters);
    if (count == 1) return;
    const Groups groups = count < n ? partition.groups(clusters) : Groups();
    const Groups* pooled = count < n ? &groups : nullptr;
    const bool fits = count <= most_in_matrix;
    const bool sweep_first =
        lists_pay && count == n && n > settings.replay_up_to && points.pair_cost() <= kCheapPair;
    if (fits && !sweep_first) {
      std::optional<Triangle> matrix(std::in_place, count, context);
      passes.fill(pooled, matrix->writable());
      return finish_on_matrix(nullptr, std::move(matrix), partition.weights(clusters), clusters,
                              settings, attempt, context);
    }
    Merges merges;
    if (lists_pay) {
      const Index length = std::min(count - 1, fits ? kComputedLength : repeated_length);
      merges = merge_on_lists(passes.sweep(pooled, length), source, partition, clusters, settings,
                              pair_count(n) / 8 + n, context);
      lists_pay = count_of(merges) > count / 5;
    } else {
      merges = merge_on_rows(passes, partition, clusters, most_in_matrix, settings, context);
    }
    attempt.merges.insert(attempt.merges.end(), merges.begin(), merges.end());
  }
}

}  // namespace hk
