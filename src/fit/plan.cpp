#include "fit/plan.h"

#include <algorithm>
#include <cmath>

#include "linkage/centres.h"
#include "metric/triangle.h"

namespace hk {
namespace {

// The k-d tree wins while a search opens fewer leaves and nodes than one for this many rows. The
// figures are where the engines cross at 5,000 rows, in the planner section of the benchmark.
constexpr double kRowsPerOpeningSingle = 25;
constexpr double kRowsPerOpening = 60;
// Below these numbers of rows a matrix stays in the cache, while the tree's searches stay as dear.
constexpr double kCachedRowsGeometric = 600;
constexpr double kCachedRows = 2500;
// A search opens at least this many leaves and nodes, so a smaller limit needs no probe.
constexpr double kFewestOpenings = 4;
// Up to this many columns, a search from far away is hardly dearer than one from a row.
constexpr Index kMostColumnsUnprobed = 8;
// With more columns, the tree is a large copy, and is first tried on a sample. A filtered pass then
// reads only heads of about this length, while the tree reads whole rows.
constexpr Index kManyColumns = 32;
// Searches from far away are the rarer kind, so each may cost this much more.
constexpr double kFarAllowance = 1.3;

// Whether an engine can do a job, however slowly. `shape` is null for stored distances.
bool applies(Engine engine, const Request& request, Index n, const Shape* shape) {
  const Linkage linkage = request.linkage;
  const bool has_coordinates = shape != nullptr && shape->columns > 0;
  // The searches by coordinates have a bound for each of the linkages of stats.
  const bool searchable = has_coordinates && is(linkage, LinkageTraits::kInStats);
  switch (engine) {
    case Engine::kStats:
      return true;
    case Engine::kPrim:
      return linkage == Linkage::kSingle;
    case Engine::kNeighbourPasses:
      return is_reducible(linkage);
    case Engine::kCentres:
      // It does not notice near ties.
      return searchable && Centres::suffice(linkage, shape->measure) && !request.stats_ties(n);
    case Engine::kKdTree:
      // Under ward.D, the distance between the centres of two clusters is no bound on theirs.
      return searchable && linkage != Linkage::kWardD &&
             (shape->measure.euclidean() || shape->measure.is(MetricTraits::kHasBoxes));
    case Engine::kLine:
      return searchable && shape->columns == 1 && shape->measure.is(MetricTraits::kNorm) &&
             request.core_neighbour == 0;
  }
  return false;
}

Plan forced_plan(Engine engine, const Request& request, Index n, const Shape* shape) {
  if (!applies(engine, request, n, shape)) throw Failure("engine", {});
  return {engine, "it was asked for"};
}

// The most leaves and nodes that a search may open for the k-d tree to win.
double break_even(const Request& request, const Shape& shape) {
  const Linkage linkage = request.linkage;
  // The passes over a small input spend more on their lists, and the searches of a large one miss
  // the cache.
  double rows_per_opening =
      (linkage == Linkage::kSingle ? kRowsPerOpeningSingle : kRowsPerOpening) *
      std::sqrt(std::clamp(shape.rows, 2000, 50000) / 5000.0);
  if (linkage != Linkage::kSingle) {
    rows_per_opening *=
        std::max(1.0, (is_geometric(linkage) ? kCachedRowsGeometric : kCachedRows) / shape.rows);
  }
  // Without the spread of clusters, the bounds from their centres are weaker.
  if (linkage != Linkage::kSingle && !shape.measure.euclidean()) rows_per_opening *= 2;
  // A pass over all pairs gains more from long rows than the tree does: up to 3.2 times, and half
  // of that at 20 columns.
  rows_per_opening *= std::max(1.0, 3.2 / (1 + 20.0 / shape.columns));
  const bool filters = linkage == Linkage::kSingle || Centres::suffice(linkage, shape.measure);
  if (filters) rows_per_opening *= std::max(1.0, 1.0 * shape.columns / kManyColumns);
  // Without room for the matrix of half the rows, it takes several passes.
  const bool repeats = !filters && Triangle::bytes(shape.rows) > 4 * request.memory;
  return shape.rows / rows_per_opening * (repeats ? 2 : 1);
}

bool kd_tree_wins(const Request& request, const Shape& shape, const Probes& probes) {
  const double most_work = break_even(request, shape);
  if (most_work <= kFewestOpenings || shape.columns >= shape.rows ||
      (shape.columns > kManyColumns && !probes.kd_prunes_sample()) ||
      !probes.kd_search_within(most_work, false)) {
    return false;
  }
  // Tight groups make near searches cheap in any dimension, but single and complete linkage also
  // search from every row across the space between groups.
  return !only_compares(request.linkage) || shape.columns <= kMostColumnsUnprobed ||
         probes.kd_search_within(kFarAllowance * most_work, true);
}

}  // namespace

Plan plan(const Request& request, Index n) {
  if (request.forced) return forced_plan(*request.forced, request, n, nullptr);
  if (!is_reducible(request.linkage)) {
    return {Engine::kStats, "this linkage must merge the closest pair first"};
  }
  if (n > request.stats_limit()) return {Engine::kNeighbourPasses, "there are many objects"};
  return {request.linkage == Linkage::kSingle ? Engine::kPrim : Engine::kStats,
          "there are few objects"};
}

Plan plan(const Request& request, const Shape& shape, const Probes& probes) {
  const Index n = shape.rows;
  if (request.forced) return forced_plan(*request.forced, request, n, &shape);
  const auto can = [&](Engine engine) { return applies(engine, request, n, &shape); };
  if (can(Engine::kLine)) return {Engine::kLine, "there is one column"};
  if (can(Engine::kKdTree) && kd_tree_wins(request, shape, probes)) {
    return {Engine::kKdTree, "a trial found neighbours in a small part of the tree"};
  }
  // Ties may need the stats engine, and so the whole matrix, whatever the budget.
  if (request.stats_ties(n)) return plan(request, n);
  const bool fits = Triangle::bytes(n) <= request.memory;
  if (can(Engine::kCentres)) {
    return {Engine::kCentres, "the centres of clusters decide this linkage"};
  }
  if (fits) return plan(request, n);
  if (!can(Engine::kNeighbourPasses)) throw Failure("budget", {}, Triangle::bytes(n));
  return {Engine::kNeighbourPasses, "all distances would not fit in the memory budget"};
}

}  // namespace hk
