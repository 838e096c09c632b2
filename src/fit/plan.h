// The choice of engine: a pure function of the problem, so that results do not depend on the
// machine.
#pragma once

#include <functional>

#include "fit/request.h"
#include "metric/metric.h"

namespace hk {

struct Shape {
  Index rows;
  Index columns;
  Measure measure;
  bool has_gaps;
};

// The number of clusters up to which replay beats a sweep.
Index replay_limit(const Request& request);

// For stored distances.
Engine plan(const Request& request, Index n);

// What the planner may find out from the data. Each is called only if its answer matters.
struct Probes {
  std::function<bool(double most_work, bool far)> kd_search_within;
  std::function<bool()> screen_suits;  // at its most precise
};

// For data.
Engine plan(const Request& request, const Shape& shape, const Probes& probes);

}  // namespace hk
