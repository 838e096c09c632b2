// Points rounded to 16-bit integers, and a key for each pair that needs only integer sums:
//   Euclidean   |x - y|^2   = |x|^2 + |y|^2 - 2 sum x y
//   Manhattan   sum |x - y| = sum x + sum y - 2 sum min(x, y).
// Each point has a term that stands for its own sum. LowerBounds sets it low enough to cover all
// rounding. Nothing is fused, so that a key has the same bits on every machine.
#pragma once

#include "base/context.h"
#include "simd/shorts.h"

namespace hk {

// The key of two points, or of one and a vector of others.
template <class T>
HK_INLINE T short_key(float term, float unit, const T& other_term, const T& other_unit,
                      const T& cross_sum) {
  return (term + other_term) - (2 * unit * other_unit) * cross_sum;
}

class ShortRows {
 public:
  // A rounded point's own sum, and how far it lies from the point that was given.
  struct Rounded {
    double sum;
    double error;
  };

  ShortRows(Index n, Index columns, bool manhattan, bool wide);

  // Manhattan's points share a unit, of 1, so none of their values may be larger than this.
  static double manhattan_limit(Index columns);

  Index columns() const { return columns_; }
  bool manhattan() const { return manhattan_; }
  const std::int16_t* operator[](Index point) const { return &values_[point * width_]; }
  float unit(Index point) const { return units_[point]; }
  float term(Index point) const { return terms_[point]; }

  // A Euclidean point gets a unit of its own, so that an outlier costs the others no digits.
  Rounded round(Index point, const double* values);
  void set_term(Index point, double term) { terms_[point] = static_cast<float>(term); }

  // The sum over the integers of a point and those of a point of `others`.
  std::int32_t cross_sum(Index point, const ShortRows& others, Index other) const;
  float key(Index a, Index b) const;
  // The same, inside a kernel.
  template <class Target>
  HK_INLINE float key(Index a, Index b) const {
    const auto sum = static_cast<float>(sum_along<Target>((*this)[a], (*this)[b]));
    return short_key(term(a), unit(a), term(b), unit(b), sum);
  }

 private:
  static constexpr Offset kPerLine = kCacheLine / sizeof(std::int16_t);

  template <class Target>
  HK_INLINE std::int32_t sum_along(const std::int16_t* x, const std::int16_t* y) const {
    using S = Shorts<Target>;
    constexpr int kParts = kPerLine / S::kLanes;
    ShortSums<Target> sums[kParts] = {};
    for (Offset k = 0; k < width_; k += kPerLine) {
      HK_UNROLL
      for (Offset part = 0; part < kParts; ++part) {
        const S a = S::load(x + k + part * S::kLanes);
        const S b = S::load(y + k + part * S::kLanes);
        manhattan_ ? sums[part].add_least(a, b) : sums[part].add_products(a, b);
      }
    }
    HK_UNROLL
    for (int part = 1; part < kParts; ++part) sums[0].lanes += sums[part].lanes;
    return sums[0].template total<std::int32_t>();
  }

  Index columns_;
  Offset width_;  // padded with zeros to whole cache lines
  bool manhattan_;
  bool wide_;
  Buffer<std::int16_t> values_;
  Buffer<float> units_;
  Buffer<float> terms_;
};

}  // namespace hk
