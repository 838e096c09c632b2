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

// For data. search_within(work) builds a k-d tree and tells whether a search of it costs less than
// that; it is called only if the answer matters.
Engine plan(const Request& request, const Shape& shape,
            const std::function<bool(double)>& search_within);

}  // namespace hk
