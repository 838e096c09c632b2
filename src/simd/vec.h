// A vector of doubles on the compiler's vector extensions, and the run-time choice of its width.
//
// A kernel is a generic lambda, written once over the vector type:
//   vectorised(wide, [&](auto target) HK_KERNEL { using V = Vec<decltype(target)>; ... });
// It and all it calls must be inlined (HK_KERNEL, HK_INLINE) to be compiled for the wider target.
// Lanes never mix, except in minima, so that every width gives the same bits.
#pragma once

#include <cmath>
#include <cstring>

#include "base/types.h"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

// MinGW does not align the stack for 32-byte spills.
#if defined(__x86_64__) && !defined(_WIN32)
#define HK_AVX2 __attribute__((target("avx2")))
#endif

#define HK_KERNEL __attribute__((always_inline))
#define HK_UNROLL _Pragma("GCC unroll 16")
#define HK_UNROLL_4 _Pragma("GCC unroll 4")

namespace hk {

// The few operations that the extensions lack, and comparisons, whose generic form can crash
// GCC 12. Arguments go by reference, because the two targets pass vectors by value in different
// ways.
struct Narrow {
  using Real = double __attribute__((vector_size(16)));
  using Bits = std::int64_t __attribute__((vector_size(16)));
#if defined(__x86_64__)
  static void root(Real& x) { x = _mm_sqrt_pd(x); }
  static void lower(Real& x, const Real& y) { x = _mm_min_pd(x, y); }
  static void raise(Real& x, const Real& y) { x = _mm_max_pd(x, y); }
  static unsigned signs(const Bits& x) { return _mm_movemask_pd(reinterpret_cast<Real>(x)); }
  static void less(Bits& out, const Real& x, const Real& y) { out = Bits(_mm_cmplt_pd(x, y)); }
  static void at_most(Bits& out, const Real& x, const Real& y) { out = Bits(_mm_cmple_pd(x, y)); }
  static void equal(Bits& out, const Real& x, const Real& y) { out = Bits(_mm_cmpeq_pd(x, y)); }
#else
#if defined(__aarch64__)
  static void root(Real& x) { x = vsqrtq_f64(x); }
#else
  static void root(Real& x) { x = Real{std::sqrt(x[0]), std::sqrt(x[1])}; }
#endif
  static void lower(Real& x, const Real& y) { x = x < y ? x : y; }
  static void raise(Real& x, const Real& y) { x = x > y ? x : y; }
  static unsigned signs(const Bits& x) { return (x[0] & 1) | (x[1] & 2); }
  static void less(Bits& out, const Real& x, const Real& y) { out = Bits(x < y); }
  static void at_most(Bits& out, const Real& x, const Real& y) { out = Bits(x <= y); }
  static void equal(Bits& out, const Real& x, const Real& y) { out = Bits(x == y); }
#endif
  static void fill(Real& x, double value) { x = Real{value, value}; }
  static void spread_least(Real& x) { lower(x, Real{x[1], x[0]}); }
};

#ifdef HK_AVX2
struct Wide {
  using Real = double __attribute__((vector_size(32)));
  using Bits = std::int64_t __attribute__((vector_size(32)));
  HK_AVX2 static void root(Real& x) { x = _mm256_sqrt_pd(x); }
  HK_AVX2 static void lower(Real& x, const Real& y) { x = _mm256_min_pd(x, y); }
  HK_AVX2 static void raise(Real& x, const Real& y) { x = _mm256_max_pd(x, y); }
  HK_AVX2 static unsigned signs(const Bits& x) {
    return _mm256_movemask_pd(reinterpret_cast<Real>(x));
  }
  HK_AVX2 static void fill(Real& x, double value) { x = _mm256_set1_pd(value); }
  HK_AVX2 static void spread_least(Real& x) {
    lower(x, _mm256_permute2f128_pd(x, x, 1));
    lower(x, _mm256_permute_pd(x, 5));
  }
  HK_AVX2 static void less(Bits& out, const Real& x, const Real& y) {
    out = Bits(_mm256_cmp_pd(x, y, _CMP_LT_OQ));
  }
  HK_AVX2 static void at_most(Bits& out, const Real& x, const Real& y) {
    out = Bits(_mm256_cmp_pd(x, y, _CMP_LE_OQ));
  }
  HK_AVX2 static void equal(Bits& out, const Real& x, const Real& y) {
    out = Bits(_mm256_cmp_pd(x, y, _CMP_EQ_OQ));
  }
};
#endif

// What vectors of doubles and of floats share. `V` holds its lanes in `raw`.
template <class V, class Ops>
struct Arithmetic {
  friend HK_INLINE V operator+(const V& a, const V& b) { return V(a.raw + b.raw); }
  friend HK_INLINE V operator-(const V& a, const V& b) { return V(a.raw - b.raw); }
  friend HK_INLINE V operator*(const V& a, const V& b) { return V(a.raw * b.raw); }
  friend HK_INLINE V operator/(const V& a, const V& b) { return V(a.raw / b.raw); }
  friend HK_INLINE V root(const V& a) {
    auto lanes = a.raw;
    Ops::root(lanes);
    return V(lanes);
  }
  // Both give `b` where either is NaN.
  friend HK_INLINE V lesser(const V& a, const V& b) {
    auto lanes = a.raw;
    Ops::lower(lanes, b.raw);
    return V(lanes);
  }
  friend HK_INLINE V greater(const V& a, const V& b) {
    auto lanes = a.raw;
    Ops::raise(lanes, b.raw);
    return V(lanes);
  }
};

template <class Target>
struct Vec : Arithmetic<Vec<Target>, Target> {
  using Real = typename Target::Real;
  using Bits = typename Target::Bits;
  static constexpr int kLanes = sizeof(Real) / sizeof(double);

  struct Mask {
    Bits raw;
    // Bit i is set where lane i is true.
    HK_INLINE unsigned bits() const { return Target::signs(raw); }
    HK_INLINE Mask operator&(const Mask& other) const { return {raw & other.raw}; }
    HK_INLINE Mask operator|(const Mask& other) const { return {raw | other.raw}; }
    HK_INLINE Mask operator!() const { return {~raw}; }
  };

  Real raw;

  // Trivial, so that arrays of vectors stay in registers. `Vec()` and `= {}` give zeros.
  Vec() = default;
  HK_INLINE Vec(double value) { Target::fill(raw, value); }
  HK_INLINE explicit Vec(const Real& lanes) : raw(lanes) {}

  HK_INLINE static Vec load(const double* source) {
    Real lanes;
    std::memcpy(&lanes, source, sizeof(Real));
    return Vec(lanes);
  }
  HK_INLINE void store(double* target) const {
    const Real lanes = raw;
    std::memcpy(target, &lanes, sizeof(Real));
  }

  friend HK_INLINE Mask operator<(const Vec& a, const Vec& b) {
    Bits lanes;
    Target::less(lanes, a.raw, b.raw);
    return {lanes};
  }
  friend HK_INLINE Mask operator<=(const Vec& a, const Vec& b) {
    Bits lanes;
    Target::at_most(lanes, a.raw, b.raw);
    return {lanes};
  }
  friend HK_INLINE Mask operator==(const Vec& a, const Vec& b) {
    Bits lanes;
    Target::equal(lanes, a.raw, b.raw);
    return {lanes};
  }

  friend HK_INLINE Mask is_number(const Vec& a) { return a == Vec(a.raw); }
  // `a` where the mask is true, else 0.
  friend HK_INLINE Vec where(const Mask& mask, const Vec& a) {
    return Vec(Real(mask.raw & Bits(a.raw)));
  }
  friend HK_INLINE Vec choose(const Mask& mask, const Vec& a, const Vec& b) {
    return Vec(Real((mask.raw & Bits(a.raw)) | (~mask.raw & Bits(b.raw))));
  }
  friend HK_INLINE Vec magnitude(const Vec& a) {
    return Vec(Real(Bits(a.raw) & ~Bits(Vec(-0.0).raw)));
  }
  // No lane may be NaN.
  friend HK_INLINE Vec least_in_all_lanes(const Vec& a) {
    Real lanes = a.raw;
    Target::spread_least(lanes);
    return Vec(lanes);
  }
};

// The same names for one double, so that a formula serves both.
HK_INLINE double lesser(double a, double b) { return a < b ? a : b; }
HK_INLINE double greater(double a, double b) { return a > b ? a : b; }
HK_INLINE bool is_number(double a) { return !std::isnan(a); }
HK_INLINE double where(bool holds, double a) { return holds ? a : 0; }
HK_INLINE double magnitude(double a) { return std::fabs(a); }
HK_INLINE double root(double a) { return std::sqrt(a); }

HK_INLINE bool either(bool a, bool b) { return (static_cast<int>(a) | static_cast<int>(b)) != 0; }
template <class Mask>
HK_INLINE Mask either(const Mask& a, const Mask& b) {
  return a | b;
}

HK_INLINE unsigned bits_of(bool holds) { return static_cast<unsigned>(holds); }
template <class Mask>
HK_INLINE unsigned bits_of(const Mask& mask) {
  return mask.bits();
}

template <class V>
HK_INLINE double least_lane(const V& vec) {
  return least_in_all_lanes(vec).raw[0];
}

template <class V>
HK_INLINE double greatest_lane(const V& vec) {
  return -least_lane(0.0 - vec);
}

HK_INLINE int lowest_bit(unsigned bits) { return __builtin_ctz(bits); }

#ifdef HK_AVX2
inline bool has_wide_vectors() { return __builtin_cpu_supports("avx2") != 0; }

template <class Kernel>
HK_AVX2 __attribute__((flatten)) auto run_wide(Kernel& kernel) {
  return kernel(Wide());
}
#else
inline bool has_wide_vectors() { return false; }
#endif

template <class Kernel>
auto vectorised([[maybe_unused]] bool wide, Kernel kernel) {
#ifdef HK_AVX2
  if (wide) return run_wide(kernel);
#endif
  return kernel(Narrow());
}

}  // namespace hk
