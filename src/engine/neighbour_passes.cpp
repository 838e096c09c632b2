#include "engine/neighbour_passes.h"

#include <algorithm>
#include <optional>

#include "driver/reciprocal.h"
#include "driver/stats_steps.h"
#include "linkage/adjusted.h"
#include "linkage/contraction.h"
#include "linkage/pooling.h"
#include "search/list_search.h"
#include "search/row_search.h"

namespace hk {
namespace {

// Longer lists prove more merges and cost more to keep. That is worth most when each neighbour pass
// has to compute all pairs again.
constexpr Index kStoredLength = 24;
constexpr Index kComputedLength = 16;
constexpr Index kRepeatedLength = 64;
// The nanoseconds that a neighbour pass saves on each pair of clusters, by making their matrix
// smaller.
constexpr double kMatrixPair = 4;

// Shrinks a matrix by neighbour passes for as long as that pays. `owned` holds the matrix if it may
// be overwritten; otherwise it is `given`. `names` says what the merges are to call its objects.
void finish_on_matrix(const PairSource* given, std::optional<Triangle> owned,
                      std::vector<double> weights, std::vector<Index> names,
                      const PassSettings& settings, Attempt& attempt, Context& context) {
  while (count_of(names) > settings.stats_up_to) {
    const PairSource& matrix = owned ? *owned : *given;
    const Index n = matrix.size();
    const double spare = owned ? settings.memory - Triangle::bytes(n) : Triangle::bytes(n);
    if (spare < Triangle::bytes(n) / 2) break;
    Partition partition(settings.linkage, weights);
    const NeighbourLists lists =
        neighbour_pass(matrix, std::min(n - 1, kStoredLength), {}, context);
    MemberDistance between(matrix, partition, settings.linkage, context);
    const std::vector<Index> objects = sequence(n);
    const Merges merges = merge_reciprocal(
        *list_search(lists, between, objects,
                     {settings.linkage, false, settings.margin, pair_count(n) / 16 + n}, context),
        1, objects, context);
    if (settings.margin > 0) {
      Merges sorted = merges;
      sort_by_height(sorted, context);
      attempt.near_tie = has_close_heights(sorted, settings.margin);
      if (attempt.near_tie) return;
    }
    const std::vector<Index> clusters = partition.clusters();
    const Groups groups = partition.groups(clusters);
    // Too little progress to pay for a smaller matrix: the stats-compatible driver does without
    // these merges.
    if (contraction_bytes(groups) > std::min(spare, 0.85 * Triangle::bytes(n))) break;
    append_merges(attempt.merges, merges, names, context);
    if (clusters.size() == 1) return;
    Triangle smaller = contract(matrix, groups, settings.linkage, context);
    owned.emplace(std::move(smaller));
    weights = partition.weights(clusters);
    names = gather(names, clusters);
  }
  const Updater update{settings.linkage, context.wide_vectors()};
  const Attempt rest = blaming(names, [&] {
    return owned ? merge_as_stats_in_place(*owned, std::move(weights), update, settings.margin,
                                           context)
                 : merge_as_stats(*given, false, std::move(weights), update, settings.margin,
                                  context);
  });
  append_merges(attempt.merges, rest.merges, names, context);
  attempt.near_tie |= rest.near_tie;
}

}  // namespace

void merge_stored(const PairSource& source, std::vector<double> weights,
                  const PassSettings& settings, Attempt& attempt, Context& context) {
  finish_on_matrix(&source, std::nullopt, std::move(weights), sequence(source.size()), settings,
                   attempt, context);
}

void merge_computed(const Points& points, const Passes& passes, Partition& partition,
                    const PassSettings& settings, Attempt& attempt, Context& context) {
  const Index n = points.size();
  const Adjusted source(points, false, ward_weights(settings.linkage, passes.weights()),
                        context.wide_vectors());
  MemberDistance between(source, partition, settings.linkage, context);
  const auto most_in_matrix =
      static_cast<Index>(std::clamp<double>(std::sqrt(settings.memory / 4), 2, n));
  // An entry takes 16 bytes, up to three times over.
  const auto longest =
      static_cast<Index>(std::clamp<double>(settings.memory / 48 / n, 8, kRepeatedLength));
  const bool bounded =
      LowerBounds::suits(points.rows(), points.chosen(), points.measure(), context);
  const double pass_cost =
      bounded ? LowerBounds::pair_cost(points.rows().dimension()) : points.pair_cost();
  for (bool lists_pay = true;;) {
    const std::vector<Index> clusters = partition.clusters_by_size();
    const Index count = count_of(clusters);
    if (count == 1) return;
    const Groups groups = count < n ? partition.groups(clusters) : Groups();
    const Groups* pooled = count < n ? &groups : nullptr;
    const bool fits = count <= most_in_matrix;
    const bool lists_first = lists_pay && count > settings.stats_up_to &&
                             pass_cost * n * n <= kMatrixPair * count * count;
    if (fits && !lists_first) {
      std::optional<Triangle> matrix(std::in_place, count, context);
      passes.fill(pooled, matrix->writable());
      return finish_on_matrix(nullptr, std::move(matrix), partition.weights(clusters), clusters,
                              settings, attempt, context);
    }
    Merges merges;
    if (lists_pay) {
      const Index length = std::min(count - 1, fits ? kComputedLength : longest);
      const NeighbourLists lists =
          passes.neighbour_pass(pooled, length, bounded ? Reading::kBounds : Reading::kDistances);
      const ListSettings rules{settings.linkage, bounded, settings.margin, pair_count(n) / 8 + n};
      merges = merge_reciprocal(*list_search(lists, between, clusters, rules, context), 1, clusters,
                                context);
      lists_pay = count_of(merges) > count / 5;
    } else {
      const std::vector<Index> active = partition.clusters();
      const auto search =
          row_search(points, partition, active, settings.linkage, settings.memory, context);
      merges = merge_reciprocal(*search, most_in_matrix, active, context);
    }
    attempt.merges.insert(attempt.merges.end(), merges.begin(), merges.end());
  }
}

}  // namespace hk
