// A linkage's update formula applied to whole arrays.
#pragma once

#include "linkage/linkage.h"
#include "simd/loops.h"

namespace hk {

struct Updater {
  Linkage linkage;
  bool wide;
  // Rescales each update by a power of two, for distances that would overflow or underflow. Slow.
  bool careful = false;
  // With `careful`: the formula applies to the squares of the values.
  bool on_roots = false;
  double beta = 0;  // of the flexible linkage

  // a[k] = update(a[k], b[k], weights[k], join).
  void operator()(double* a, const double* b, const double* weights, Index count,
                  const Join& join) const;

  // The same for one value or vector.
  template <class T>
  HK_INLINE T of(const T& a, const T& b, const T& weight, const Join& join) const {
    constexpr Index kCount = At<T>::kCount;
    double values[3][kCount];
    const At<T> at{0};
    at.put(values[0], a);
    at.put(values[1], b);
    at.put(values[2], weight);
    (*this)(values[0], values[1], values[2], kCount, join);
    return at(values[0]);
  }
};

}  // namespace hk
