// The choice of engine: a pure function of the problem, so that results do not depend on the
// machine. Both functions throw if the request forces an engine that cannot do the job.
#pragma once

#include <functional>

#include "engine/request.h"
#include "metric/metric.h"

namespace hk {

struct Shape {
  Index rows;
  Index columns;  // 0 if the source has no coordinates
  Measure measure;
};

// What the planner may find out from the data. Each is called only if its answer matters.
struct Probes {
  std::function<bool(double most_work, bool far)> kd_search_within;
  std::function<bool()> kd_prunes_sample;
};

// For n objects with stored distances.
Plan plan(const Request& request, Index n);

// For rows.
Plan plan(const Request& request, const Shape& shape, const Probes& probes);

// What runs when the planned engine hands the job back.
constexpr Plan kAfterNearTie{Engine::kStats,
                             "some distances are tied, nearly tied or of extreme size"};

}  // namespace hk
