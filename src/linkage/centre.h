// The arithmetic of a cluster's centre, held column by column as a value and a small residual.
#pragma once

#include "simd/vec.h"

namespace hk {

// From one centre to another, in one column or a vector of columns.
template <class T>
HK_INLINE T centre_difference(const T& value, const T& residual, const T& other_value,
                              const T& other_residual) {
  return (other_value - value) + (other_residual - residual);
}

// Moves one column of a centre by `share` of its difference from another, and returns that
// difference. The residual keeps what the value is too coarse to hold (Dekker 1971).
inline double move_towards(double& value, double& residual, double other_value,
                           double other_residual, double share) {
  const double difference = centre_difference(value, residual, other_value, other_residual);
  const double shift = share * difference + residual;
  const double moved = value + shift;
  residual = shift - (moved - value);
  value = moved;
  return difference;
}

}  // namespace hk
