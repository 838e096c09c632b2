#include "fit/plan.h"

#include <algorithm>
#include <cmath>

#include "linkage/centres.h"
#include "metric/triangle.h"

namespace hk {
namespace {

bool lies_on_line(const Shape& shape) {
  const Metric metric = shape.measure.metric;
  return shape.columns == 1 && !shape.has_gaps &&
         (metric <= Metric::kManhattan || metric == Metric::kMinkowski);
}

// The distance of ward.D between two clusters has no bound in the gap between their centres.
bool suits_kd_tree(Linkage linkage, const Shape& shape) {
  return shape.measure.straight() && !shape.has_gaps && linkage != Linkage::kWardD;
}

// The k-d tree wins while a search opens fewer leaves and nodes than this. The figures are where
// the engines cross in the planner section of the benchmark.
double break_even(const Request& request, const Shape& shape) {
  const Linkage linkage = request.linkage;
  // The sweeps of a small input spend more on their lists, and the searches of a large one miss
  // the cache.
  double rows_per_opening = (linkage == Linkage::kSingle ? 25 : 60) *
                            std::sqrt(std::clamp(shape.rows, 2000, 50000) / 5000.0);
  // A small matrix stays in the cache, while measuring clusters by their members stays dear.
  if (linkage != Linkage::kSingle) {
    rows_per_opening *= std::max(1.0, (is_geometric(linkage) ? 600.0 : 2500.0) / shape.rows);
  }
  // A pass over all pairs gains more from long rows than the tree does.
  rows_per_opening *= std::max(1.0, 3.2 / (1 + 20.0 / shape.columns));
  // Without room for a matrix it takes several passes.
  const bool repeats = linkage != Linkage::kSingle && !Centres::suffice(linkage, shape.measure) &&
                       Triangle::bytes(shape.rows) > 4 * request.memory;
  return shape.rows / rows_per_opening * (repeats ? 2 : 1);
}

bool kd_tree_wins(const Request& request, const Shape& shape, const Probes& probes) {
  const double most_work = break_even(request, shape);
  if (most_work <= 4 || shape.columns >= shape.rows || !probes.kd_search_within(most_work, false)) {
    return false;
  }
  // Tight groups make near searches cheap in any dimension, but single and complete linkage also
  // search from every row across the gaps between groups.
  return !only_compares(request.linkage) || shape.columns <= 8 ||
         probes.kd_search_within(1.3 * most_work, true);
}

}  // namespace

Index replay_limit(const Request& request) {
  if (request.engine == Engine::kSweeps) return 4;
  return 2500;
}

Engine plan(const Request& request, Index n) {
  if (request.engine == Engine::kReplay || !is_reducible(request.linkage)) return Engine::kReplay;
  if (n > replay_limit(request)) return Engine::kSweeps;
  return request.linkage == Linkage::kSingle ? Engine::kPrim : Engine::kReplay;
}

Engine plan(const Request& request, const Shape& shape, const Probes& probes) {
  const auto allowed = [&](Engine engine) {
    return request.engine == Engine::kPlanned || request.engine == engine;
  };
  if (allowed(Engine::kLine) && lies_on_line(shape)) return Engine::kLine;
  if (allowed(Engine::kKdTree) && suits_kd_tree(request.linkage, shape) &&
      (request.engine == Engine::kKdTree || kd_tree_wins(request, shape, probes))) {
    return Engine::kKdTree;
  }
  // Up to 2,000 rows, ties may need replay on a whole matrix, which is at most 16 MB.
  if (!allowed(Engine::kSweeps) || request.stats_ties(shape.rows)) return plan(request, shape.rows);
  const bool fits = Triangle::bytes(shape.rows) <= request.memory;
  // Centroid and median have no other way to do without a matrix.
  if (Centres::suffice(request.linkage, shape.measure) && !shape.has_gaps &&
      ((!fits && !is_reducible(request.linkage)) || probes.screen_suits())) {
    return Engine::kCentres;
  }
  return fits ? plan(request, shape.rows) : Engine::kSweeps;
}

}  // namespace hk
