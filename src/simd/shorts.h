// Sums of products of 16-bit integers. They are exact, so lanes may mix.
#pragma once

#include "simd/vec.h"

namespace hk {

template <class Target>
struct ShortSums;

template <>
struct ShortSums<Narrow> {
  static constexpr int kStep = 8;
  std::int32_t __attribute__((vector_size(16))) lanes;

  // Adds kStep products, two to each lane.
  void add(const std::int16_t* x, const std::int16_t* y) {
#if defined(__x86_64__)
    lanes += decltype(lanes)(_mm_madd_epi16(_mm_loadu_si128(reinterpret_cast<const __m128i*>(x)),
                                            _mm_loadu_si128(reinterpret_cast<const __m128i*>(y))));
#elif defined(__aarch64__)
    lanes = vmlal_high_s16(vmlal_s16(lanes, vld1_s16(x), vld1_s16(y)), vld1q_s16(x), vld1q_s16(y));
#else
    for (int k = 0; k < kStep; ++k) lanes[k / 2] += x[k] * y[k];
#endif
  }
};

#ifdef HK_AVX2
template <>
struct ShortSums<Wide> {
  static constexpr int kStep = 16;
  std::int32_t __attribute__((vector_size(32))) lanes;

  HK_AVX2 void add(const std::int16_t* x, const std::int16_t* y) {
    lanes +=
        decltype(lanes)(_mm256_madd_epi16(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(x)),
                                          _mm256_loadu_si256(reinterpret_cast<const __m256i*>(y))));
  }
};
#endif

template <class Target>
HK_INLINE std::int64_t total_of(const ShortSums<Target>& sums) {
  std::int64_t total = 0;
  HK_UNROLL
  for (int lane = 0; lane < ShortSums<Target>::kStep / 2; ++lane) total += sums.lanes[lane];
  return total;
}

}  // namespace hk
