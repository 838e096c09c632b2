#include <algorithm>
#include <cmath>

#include "engine/prim.h"
#include "engine/replay.h"
#include "engine/sweep_single.h"
#include "engine/sweeps.h"
#include "fit/finish.h"
#include "fit/fit.h"
#include "fit/plan.h"
#include "fit/twins.h"
#include "linkage/adjusted.h"
#include "metric/distance_rows.h"

namespace hk {
namespace {

// Below this a height may have lost digits to underflow.
constexpr double kLeastSafe = 1e-280;

// A look at a sample does not pay for fewer objects.
constexpr Index kFewestToSample = 200;

// The `members` of stats leave the first distances as they are.
std::vector<double> first_weights(const Request& request) {
  return request.drop_in ? std::vector<double>() : ward_weights(request.linkage, request.weights);
}

bool lost_to_underflow(const Merges& merges, const PairSource& source) {
  return std::any_of(merges.begin(), merges.end(), [&](const Merge& merge) {
    return std::fabs(merge.height) < kLeastSafe && source.at(merge.a, merge.b) != 0;
  });
}

void take_roots(Merges& merges) {
  for (Merge& merge : merges) merge.height = std::sqrt(std::max(merge.height, 0.0));
}

// Many repeats among a few distances mean that a sweep would only find ties.
bool looks_tied(const PairSource& source) {
  const Index n = source.size();
  const Index count = std::min(n - 1, 128);
  std::vector<double> sample(count);
  for (Index i = 0; i < count; ++i) {
    const auto row = static_cast<Index>(Offset{n - 1} * i / count);
    sample[i] = source.at(row, row + 1 + (n - row - 2) / 2);
    if (std::isnan(sample[i])) return true;
  }
  std::sort(sample.begin(), sample.end());
  return sample.end() - std::unique(sample.begin(), sample.end()) > 2;
}

Attempt attempt_with(Engine engine, const Triangle& distances, const Request& request,
                     double margin, Context& context) {
  if (engine == Engine::kPrim) return {prim(distances, context.wide_vectors())};
  if (request.linkage == Linkage::kSingle) return {sweep_spanning_tree(distances, context)};
  const Adjusted source(distances, request.on_squares(), first_weights(request),
                        context.wide_vectors());
  Attempt attempt;
  sweep_stored(source, request.weights, {request.linkage, margin, kInfinity, replay_limit(request)},
               attempt, context);
  return attempt;
}

// The tree from an engine other than replay, if it can be trusted; otherwise nothing.
Merges try_shortcut(Engine engine, const Triangle& distances, const Request& request,
                    Context& context) {
  const Index n = distances.size();
  // Each merge beneath a distance may have added a rounding error or two to it.
  const double rounding = only_compares(request.linkage) ? DBL_MIN : 2.0 * n * DBL_EPSILON;
  const double margin = request.stats_ties(n) ? rounding : 0;
  if (margin > 0 && n > kFewestToSample && looks_tied(distances)) return {};
  Attempt attempt;
  try {
    attempt = attempt_with(engine, distances, request, margin, context);
  } catch (const OutOfRange&) {
    return {};
  } catch (const Failure& failure) {
    // Replay names the first offending pair, and copes with more.
    if (failure.rows.empty()) throw;
    return {};
  }
  Merges& merges = attempt.merges;
  // With negative distances, sums cancel and a relative margin means nothing.
  const auto in_range = [](const Merge& x) { return x.height >= 0 && x.height < kLargestSafe; };
  if (attempt.near_tie || count_of(merges) < n - 1 ||
      !std::all_of(merges.begin(), merges.end(), in_range) ||
      (!only_compares(request.linkage) && lost_to_underflow(merges, distances))) {
    return {};
  }
  put_in_order(merges, request.linkage, n, context);
  if (has_close_heights(merges, margin)) return {};
  if (request.on_squares()) take_roots(merges);
  return std::move(merges);
}

// The tree by way of a smaller triangle, if many objects are twins; otherwise nothing.
Merges try_without_twins(const Triangle& distances, const Request& request, Context& context) {
  Distinct distinct = fold_twins(distances, context);
  const Index count = count_of(distinct.rows);
  if (count > 1) {
    const Triangle smaller(count, context);
    write_rows(StoredRows(distances.values(), distances.size(), distinct.rows), count,
               smaller.writable(), context);
    Request rest = request;
    rest.weights = gather(request.weights, distinct.rows);
    const auto fit = [&] { return fit_distances(smaller, rest, context); };
    append_merges(distinct.repeats, blaming(distinct.rows, fit), distinct.rows, context);
  }
  return std::move(distinct.repeats);
}

}  // namespace

void put_in_order(Merges& merges, Linkage linkage, Index n, Context& context) {
  if (!is_reducible(linkage)) return;
  if (linkage != Linkage::kSingle) lift_above_children(merges, n, context);
  sort_by_height(merges, context);
}

Merges replay_exactly(const PairSource& source, bool squared, const Request& request,
                      Context& context) {
  const bool wide = context.wide_vectors();
  const bool square = request.on_squares() && !squared;
  const std::vector<double> weights = first_weights(request);
  Merges merges;
  try {
    // Weights apply to the squares. Without any, squaring while copying spares a pass.
    const Adjusted adjusted(source, square && !weights.empty(), weights, wide);
    merges = replay(adjusted, square && weights.empty(), request.weights, {request.linkage, wide},
                    0, context)
                 .merges;
    if (square && lost_to_underflow(merges, source)) throw OutOfRange();
    if (request.on_squares()) take_roots(merges);
  } catch (const OutOfRange&) {
    merges = replay(Adjusted(source, false, weights, wide, square), false, request.weights,
                    {request.linkage, wide, true, square}, 0, context)
                 .merges;
    if (squared) take_roots(merges);
  }
  // Rounding can put a merge a hair below the one before it, which cutree() refuses.
  for (Index i = 1; is_reducible(request.linkage) && i < count_of(merges); ++i) {
    merges[i].height = std::max(merges[i].height, merges[i - 1].height);
  }
  return merges;
}

Merges fit_distances(const Triangle& distances, const Request& request, Context& context) {
  const Index n = distances.size();
  // Where its ties may fall freely, single linkage needs no copy at all.
  const bool copies = request.linkage != Linkage::kSingle || request.stats_ties(n);
  if (n > kFewestToSample && copies && ignores_twins(request.linkage)) {
    Merges merges = try_without_twins(distances, request, context);
    if (!merges.empty()) return merges;
  }
  const Engine engine = plan(request, n);
  if (engine != Engine::kReplay) {
    Merges merges = try_shortcut(engine, distances, request, context);
    if (!merges.empty()) return merges;
  }
  return replay_exactly(distances, false, request, context);
}

}  // namespace hk
