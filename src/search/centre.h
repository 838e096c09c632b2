// The arithmetic of a cluster's centre, held column by column as a value and a small residual.
#pragma once

namespace hk {

// Moves one column of a centre by `share` of its gap to another, and returns that gap. The
// residual keeps what the value is too coarse to hold (Dekker 1971).
inline double move_towards(double& value, double& residual, double other_value,
                           double other_residual, double share) {
  const double gap = (other_value - value) + (other_residual - residual);
  const double shift = share * gap + residual;
  const double moved = value + shift;
  residual = shift - (moved - value);
  value = moved;
  return gap;
}

}  // namespace hk
