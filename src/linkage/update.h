// A linkage's update formula applied to whole arrays.
#pragma once

#include "linkage/linkage.h"

namespace hk {

struct Updater {
  Linkage linkage;
  bool wide;
  // Rescales each update by a power of two, for distances that would overflow or underflow. Slow.
  bool careful = false;
  // With `careful`: the formula applies to the squares of the values.
  bool on_roots = false;

  // a[k] = update(a[k], b[k], weights[k], join).
  void operator()(double* a, const double* b, const double* weights, Index count,
                  const Join& join) const;
};

}  // namespace hk
