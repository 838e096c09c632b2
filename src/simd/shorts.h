// Sums over 16-bit integers, two columns to each 32-bit lane. They are exact, so lanes may mix.
#pragma once

#include "simd/floats.h"

namespace hk {

template <class Target>
struct ShortOps;

template <>
struct ShortOps<Narrow> {
  using Shorts = std::int16_t __attribute__((vector_size(16)));
  using Ints = std::int32_t __attribute__((vector_size(16)));

  static void fill(Shorts& x, std::int32_t pair) { x = Shorts(Ints{pair, pair, pair, pair}); }
  static void lower(Shorts& x, const Shorts& y) { x = x < y ? x : y; }
  static void interleave(Shorts& x, Shorts& y) {
    const Shorts low{x[0], y[0], x[1], y[1], x[2], y[2], x[3], y[3]};
    y = Shorts{x[4], y[4], x[5], y[5], x[6], y[6], x[7], y[7]};
    x = low;
  }
  static void add_products(Ints& sums, const Shorts& x, const Shorts& y) {
#if defined(__x86_64__)
    sums += Ints(_mm_madd_epi16(__m128i(x), __m128i(y)));
#elif defined(__aarch64__)
    sums += vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y));
#else
    for (int k = 0; k < 8; ++k) sums[k / 2] += x[k] * y[k];
#endif
  }
};

#ifdef HK_AVX2
template <>
struct ShortOps<Wide> {
  using Shorts = std::int16_t __attribute__((vector_size(32)));
  using Ints = std::int32_t __attribute__((vector_size(32)));

  HK_AVX2 static void fill(Shorts& x, std::int32_t pair) { x = Shorts(_mm256_set1_epi32(pair)); }
  HK_AVX2 static void lower(Shorts& x, const Shorts& y) {
    x = Shorts(_mm256_min_epi16(__m256i(x), __m256i(y)));
  }
  HK_AVX2 static void interleave(Shorts& x, Shorts& y) {
    const auto low = Shorts(_mm256_unpacklo_epi16(__m256i(x), __m256i(y)));
    y = Shorts(_mm256_unpackhi_epi16(__m256i(x), __m256i(y)));
    x = low;
  }
  HK_AVX2 static void add_products(Ints& sums, const Shorts& x, const Shorts& y) {
    sums += Ints(_mm256_madd_epi16(__m256i(x), __m256i(y)));
  }
};
#endif

template <class Target>
struct Shorts {
  using Ops = ShortOps<Target>;
  using Raw = typename Ops::Shorts;
  static constexpr int kLanes = sizeof(Raw) / sizeof(std::int16_t);

  Raw raw;

  HK_INLINE static Shorts load(const std::int16_t* source) {
    Shorts result;
    std::memcpy(&result.raw, source, sizeof raw);
    return result;
  }
  HK_INLINE void store(std::int16_t* target) const { std::memcpy(target, &raw, sizeof raw); }
  // Pairs the lanes of two vectors. Of every eight, `x` gets the first four pairs and `y` the rest.
  HK_INLINE static void interleave(Shorts& x, Shorts& y) { Ops::interleave(x.raw, y.raw); }
  // Two values, over and over.
  HK_INLINE static Shorts repeat_pair(const std::int16_t* source) {
    std::int32_t pair = 0;
    std::memcpy(&pair, source, sizeof pair);
    Shorts result;
    Ops::fill(result.raw, pair);
    return result;
  }
};

template <class Target>
struct ShortSums {
  using Ops = ShortOps<Target>;
  static constexpr int kLanes = Shorts<Target>::kLanes / 2;

  typename Ops::Ints lanes;

  HK_INLINE void add_products(const Shorts<Target>& x, const Shorts<Target>& y) {
    Ops::add_products(lanes, x.raw, y.raw);
  }
  HK_INLINE void add_least(const Shorts<Target>& x, const Shorts<Target>& y) {
    constexpr std::int16_t kOnes[] = {1, 1};
    Shorts<Target> least = x;
    Ops::lower(least.raw, y.raw);
    add_products(least, Shorts<Target>::repeat_pair(kOnes));
  }
  HK_INLINE Floats<Target> floats() const {
    return Floats<Target>(__builtin_convertvector(lanes, typename Floats<Target>::Raw));
  }
  template <class Total>
  HK_INLINE Total total() const {
    Total sum = 0;
    for (int lane = 0; lane < kLanes; ++lane) sum += lanes[lane];
    return sum;
  }
};

}  // namespace hk
