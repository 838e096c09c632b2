#include "fit/plan.h"
#include "support.h"

namespace hk {
namespace {

Engine engine_for(const Request& request, Shape shape, bool prunes) {
  const Probes probes{[=](double, bool) { return prunes; }, [=] { return prunes; }};
  if (request.on_squares()) shape.measure.form = Form::kSquaredChord;
  return plan(request, shape, probes).engine;
}

Request with_budget(Linkage linkage, double memory = kInfinity) {
  return {linkage, {}, false, memory};
}

}  // namespace

TEST_CASE("stored distances go to passes only if they are many and the linkage is reducible") {
  CHECK(plan(with_budget(Linkage::kSingle), 2500).engine == Engine::kPrim);
  CHECK(plan(with_budget(Linkage::kAverage), 2500).engine == Engine::kStats);
  CHECK(plan(with_budget(Linkage::kAverage), 2501).engine == Engine::kNeighbourPasses);
  CHECK(plan(with_budget(Linkage::kMedian), 50000).engine == Engine::kStats);
  CHECK(plan(with_budget(Linkage::kFlexible), 50000).engine == Engine::kStats);
}

TEST_CASE("rows go to the k-d tree only where it applies and prunes") {
  const Request ward = with_budget(Linkage::kWardD2);
  CHECK(engine_for(ward, {9000, 1, {}}, true) == Engine::kLine);
  CHECK(engine_for(ward, {9000, 3, {}}, true) == Engine::kKdTree);
  CHECK(engine_for(ward, {9000, 3, {}}, false) == Engine::kCentres);
  CHECK(engine_for(ward, {9000, 3000, {}}, true) == Engine::kCentres);
  const Request average = with_budget(Linkage::kAverage);
  CHECK(engine_for(average, {9000, 0, {}}, true) == Engine::kNeighbourPasses);
  CHECK(engine_for(average, {9000, 3, {Metric::kCanberra}}, true) == Engine::kNeighbourPasses);
}

TEST_CASE("no plan holds a matrix beyond the budget, unless ties must fall as in stats") {
  const Shape shape{1000, 30, {}};
  Request request = with_budget(Linkage::kComplete, 1e6);
  CHECK(engine_for(request, shape, false) == Engine::kNeighbourPasses);
  CHECK(engine_for(with_budget(Linkage::kMedian, 1e6), shape, false) == Engine::kCentres);
  CHECK_THROWS_AS(engine_for(with_budget(Linkage::kFlexible, 1e6), shape, true), Failure);
  request.stats_ties_up_to = 1000;
  CHECK(engine_for(request, shape, false) == Engine::kStats);
}

TEST_CASE("a forced engine is never replaced by another") {
  Request request = with_budget(Linkage::kComplete);
  request.forced = Engine::kKdTree;
  CHECK(engine_for(request, {50, 30, {}}, false) == Engine::kKdTree);
  CHECK_THROWS_AS(engine_for(request, {50, 0, {}}, true), Failure);
  CHECK_THROWS_AS(plan(request, 50), Failure);
}

}  // namespace hk
