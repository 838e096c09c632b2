#include "fit/plan.h"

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

// The k-d tree wins while a search opens fewer than this many leaves and nodes per row of data.
// The figures are where the engines cross in the planner section of the benchmark.
double break_even(Linkage linkage) {
  if (linkage == Linkage::kSingle) return 1.0 / 100;
  if (linkage == Linkage::kWardD2) return 1.0 / 200;
  return is_reducible(linkage) ? 1.0 / 400 : 1.0 / 200;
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
            const std::function<double()>& search_work) {
  const auto allowed = [&](Engine engine) {
    return request.engine == Engine::kPlanned || request.engine == engine;
  };
  if (allowed(Engine::kLine) && lies_on_line(shape)) return Engine::kLine;
  if (allowed(Engine::kKdTree) && suits_kd_tree(request.linkage, shape)) {
    const double most_work = shape.rows * break_even(request.linkage);
    if (request.engine == Engine::kKdTree || (most_work > 3 && search_work() < most_work)) {
      return Engine::kKdTree;
    }
  }
  // Up to 2,000 rows, ties may need replay on a whole matrix, which is at most 16 MB.
  if (allowed(Engine::kSweeps) && Triangle::bytes(shape.rows) > request.memory && !request.stats_ties(shape.rows))
    return Engine::kSweeps;
  return plan(request, shape.rows);
}

}  // namespace hk
