#include "fit/plan.h"

#include <algorithm>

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
  double rows_per_opening = 32;
  if (is_reducible(linkage) && linkage != Linkage::kSingle) {
    rows_per_opening = (is_ward(linkage) ? 40 : 60) * (shape.rows > 4000 ? 2 : 1);
  }
  // A pass over all pairs gains more from long rows than the tree does.
  rows_per_opening *= std::max(1.0, 3.2 / (1 + 20.0 / shape.columns));
  // Without room for a matrix it takes several passes.
  const bool repeats =
      linkage != Linkage::kSingle && Triangle::bytes(shape.rows) > 4 * request.memory;
  return shape.rows / rows_per_opening * (repeats ? 2 : 1);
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

Engine plan(const Request& request, const Shape& shape,
            const std::function<bool(double)>& search_within) {
  const auto allowed = [&](Engine engine) {
    return request.engine == Engine::kPlanned || request.engine == engine;
  };
  if (allowed(Engine::kLine) && lies_on_line(shape)) return Engine::kLine;
  if (allowed(Engine::kKdTree) && suits_kd_tree(request.linkage, shape)) {
    const double most_work = getenv("BE") ? atof(getenv("BE")) : break_even(request, shape); // DEBUG
    if (request.engine == Engine::kKdTree ||
        (most_work > 4 && shape.columns < shape.rows && search_within(most_work))) {
      return Engine::kKdTree;
    }
  }
  // Up to 2,000 rows, ties may need replay on a whole matrix, which is at most 16 MB.
  if (!allowed(Engine::kSweeps) || request.stats_ties(shape.rows)) return plan(request, shape.rows);
  if (Centres::suffice(request.linkage, shape.measure) && !shape.has_gaps) return Engine::kCentres;
  if (Triangle::bytes(shape.rows) > request.memory) return Engine::kSweeps;
  return plan(request, shape.rows);
}

}  // namespace hk
