// Distances along the surface of the Earth, from the chords between unit vectors.
#pragma once

#include <array>

#include "simd/vec.h"

namespace hk {

// The mean radius in km (Moritz 2000, doi:10.1007/s001900050278).
constexpr double kEarthRadius = 6371.0088;

// Those of asin(x) / x in powers of x^2. They reach double precision up to x = 1/2.
constexpr auto kArcSineTerms = [] {
  std::array<double, 24> terms{};
  double factor = 1;
  for (int k = 0; k < 24; ++k) {
    terms[k] = factor / (2 * k + 1);
    factor *= (2.0 * k + 1) / (2 * k + 2);
  }
  return terms;
}();

// A series serves vectors, and unlike the C library has the same bits everywhere. NaN stays NaN.
template <class V>
HK_INLINE V arc_of(const V& chord) {
  constexpr double kRightAngle = 1.57079632679489661923;
  const V sine = lesser(V(1.0), chord / 2.0);
  // asin(x) = pi / 2 - 2 asin(sqrt((1 - x) / 2))
  const auto far = 0.5 < sine;
  const V x = choose(far, root((1.0 - sine) / 2.0), sine);
  const V square = x * x;
  const V fourth = square * square;
  V even = 0.0;
  V odd = 0.0;
  HK_UNROLL
  for (int k = 22; k >= 0; k -= 2) {
    even = even * fourth + kArcSineTerms[k];
    odd = odd * fourth + kArcSineTerms[k + 1];
  }
  const V angle = x * (even + odd * square);
  return 2 * kEarthRadius * choose(far, kRightAngle - 2.0 * angle, angle);
}

}  // namespace hk
