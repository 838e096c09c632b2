#include "engine/sweeps.h"

#include <algorithm>
#include <optional>

#include "engine/list_search.h"
#include "engine/replay.h"
#include "engine/row_search.h"
#include "linkage/adjusted.h"
#include "linkage/contraction.h"
#include "linkage/pooling.h"

namespace hk {
namespace {

// Longer lists prove more merges and cost more to keep. That is worth most when each sweep has to
// compute all pairs again.
constexpr Index kStoredLength = 24;
constexpr Index kComputedLength = 16;
constexpr Index kRepeatedLength = 64;
// The nanoseconds that a sweep saves on each pair of clusters, by making their matrix smaller.
constexpr double kMatrixPair = 4;

// Shrinks a matrix by sweeps for as long as that pays. `owned` holds the matrix if it may be
// overwritten; otherwise it is `given`. `names` says what the merges are to call its objects.
void finish_on_matrix(const PairSource* given, std::optional<Triangle> owned,
                      std::vector<double> weights, std::vector<Index> names,
                      const SweepSettings& settings, Attempt& attempt, Context& context) {
  while (count_of(names) > settings.replay_up_to) {
    const PairSource& matrix = owned ? *owned : *given;
    const Index n = matrix.size();
    const double spare = owned ? settings.memory - Triangle::bytes(n) : Triangle::bytes(n);
    if (spare < Triangle::bytes(n) / 2) break;
    Partition partition(settings.linkage, weights);
    const Shortlists lists = sweep(matrix, std::min(n - 1, kStoredLength), {}, context);
    MemberRuler ruler(matrix, partition, settings.linkage, context);
    const Merges merges =
        merge_on_lists(lists, ruler, sequence(n),
                       {settings.linkage, false, settings.margin, pair_count(n) / 16 + n}, context);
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
    append_merges(attempt.merges, merges, names, context);
    if (clusters.size() == 1) return;
    Triangle smaller = contract(matrix, groups, settings.linkage, context);
    owned.emplace(std::move(smaller));
    weights = partition.weights(clusters);
    names = gather(names, clusters);
  }
  const Updater update{settings.linkage, context.wide_vectors()};
  const Attempt rest = blaming(names, [&] {
    return owned ? replay_in_place(*owned, std::move(weights), update, settings.margin, context)
                 : replay(*given, false, std::move(weights), update, settings.margin, context);
  });
  append_merges(attempt.merges, rest.merges, names, context);
  attempt.near_tie |= rest.near_tie;
}

}  // namespace

void sweep_stored(const PairSource& source, std::vector<double> weights,
                  const SweepSettings& settings, Attempt& attempt, Context& context) {
  finish_on_matrix(&source, std::nullopt, std::move(weights), sequence(source.size()), settings,
                   attempt, context);
}

void sweep_computed(const Points& points, const Passes& passes, Partition& partition,
                    const SweepSettings& settings, Attempt& attempt, Context& context) {
  const Index n = points.size();
  const Adjusted source(points, false, ward_weights(settings.linkage, passes.weights()),
                        context.wide_vectors());
  MemberRuler ruler(source, partition, settings.linkage, context);
  const auto most_in_matrix =
      static_cast<Index>(std::clamp<double>(std::sqrt(settings.memory / 4), 2, n));
  // An entry takes 16 bytes, up to three times over.
  const auto longest =
      static_cast<Index>(std::clamp<double>(settings.memory / 48 / n, 8, kRepeatedLength));
  const bool screened = Screen::suits(points.rows(), points.chosen(), points.measure(), context);
  const double sweep_cost =
      screened ? Screen::pair_cost(points.rows().dimension()) : points.pair_cost();
  for (bool lists_pay = true;;) {
    const std::vector<Index> clusters = partition.clusters_by_size();
    const Index count = count_of(clusters);
    if (count == 1) return;
    const Groups groups = count < n ? partition.groups(clusters) : Groups();
    const Groups* pooled = count < n ? &groups : nullptr;
    const bool fits = count <= most_in_matrix;
    const bool sweep_first = lists_pay && count > settings.replay_up_to &&
                             sweep_cost * n * n <= kMatrixPair * count * count;
    if (fits && !sweep_first) {
      std::optional<Triangle> matrix(std::in_place, count, context);
      passes.fill(pooled, matrix->writable());
      return finish_on_matrix(nullptr, std::move(matrix), partition.weights(clusters), clusters,
                              settings, attempt, context);
    }
    Merges merges;
    if (lists_pay) {
      const Index length = std::min(count - 1, fits ? kComputedLength : longest);
      const Shortlists lists =
          passes.sweep(pooled, length, screened ? Reading::kBounds : Reading::kDistances);
      merges = merge_on_lists(lists, ruler, clusters,
                              {settings.linkage, screened, settings.margin, pair_count(n) / 8 + n},
                              context);
      lists_pay = count_of(merges) > count / 5;
    } else {
      merges = merge_on_rows(points, partition, settings.linkage, most_in_matrix, settings.memory,
                             context);
    }
    attempt.merges.insert(attempt.merges.end(), merges.begin(), merges.end());
  }
}

}  // namespace hk
