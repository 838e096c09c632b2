// Minkowski's sums of powers, with the very bits that stats gets from R, mostly without asking R.
//
// glibc's pow() is within 0.52 of a unit in the last place at moderate sizes. A table and a short
// series give the power to about 0.01 of a unit, which leaves pow() one or two possible answers.
// Only if those two would make different sums is it asked. Newer versions of R pass over pow() for
// third and fourth powers of numbers up to 11, and multiply.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "metric/metric.h"
#include "simd/vec.h"

namespace hk {

class PowerTable {
 public:
  // Without a table, every power comes from the host.
  explicit PowerTable(Measure measure) : power_(measure.power), raise_(measure.raise) {}
  // Covers differences up to `largest`, if this platform allows.
  void build(double largest);

  double power() const { return power_; }
  double root(double sum) const { return raise_(sum, 1 / power_); }

  // sum + pow(x, power), for x >= 0.
  template <class V>
  HK_INLINE V add_power(const V& sum, const V& x) const {
    V result = sum;
    unsigned open = (1U << V::kLanes) - 1;
    const auto small = x <= kMostMultiplied;
    if (multiplies_ && small.bits() == open) return sum + multiplied(x);
    if (!entries_.empty()) open ^= add_from_table(result, x);
    if (multiplies_) {
      result = choose(small, sum + multiplied(x), result);
      open &= ~small.bits();
    }
    if (open == 0) return result;
    double bases[V::kLanes];
    double sums[V::kLanes];
    x.store(bases);
    result.store(sums);
    for (; open != 0; open &= open - 1) {
      sums[lowest_bit(open)] += raise_(bases[lowest_bit(open)], power_);
    }
    return V::load(sums);
  }

 private:
  // A cell is the doubles that share an exponent and eight more bits.
  static constexpr int kCellShift = 44;
  static constexpr std::int64_t kHalfCell = std::int64_t{1} << (kCellShift - 1);
  static constexpr int kDegree = 7;
  static constexpr double kMostMultiplied = 11;

  template <class T>
  HK_INLINE T multiplied(const T& x) const {
    return power_ == 3 ? x * x * x : x * x * x * x;
  }
  bool learn_host();

  // The power of a cell's middle, in two parts.
  struct Entry {
    double high;
    double low;
  };

  // Returns the lanes that it could settle.
  template <class V>
  HK_INLINE unsigned add_from_table(V& sum, const V& x) const {
    const auto bits = typename V::Bits(x.raw);
    typename V::Real highs{};
    typename V::Real lows{};
    HK_UNROLL
    for (int lane = 0; lane < V::kLanes; ++lane) {
      const std::uint64_t cell =
          (static_cast<std::uint64_t>(bits[lane]) >> kCellShift) - first_cell_;
      const Entry& entry = entries_[std::min(cell, cells_)];
      highs[lane] = entry.high;
      lows[lane] = entry.low;
    }
    const V middle(typename V::Real((bits & (-2 * kHalfCell)) | kHalfCell));
    const V r = (x - middle) / middle;
    const V r2 = r * r;
    const V rest =
        (binomial_[1] + r * binomial_[2]) +
        r2 * ((binomial_[3] + r * binomial_[4]) + r2 * (binomial_[5] + r * binomial_[6]));
    const V high(highs);
    const V tail = V(lows) + high * (r * binomial_[0] + r2 * rest);
    const V least = sum + (high + (tail - high * slack_));
    const auto sure = least == sum + (high + (tail + high * slack_));
    sum = choose(sure, least, sum);
    return (sure | (x == 0.0)).bits();
  }

  double power_;
  Raise raise_;
  bool multiplies_ = false;
  double slack_ = 0;
  double binomial_[kDegree] = {};
  std::uint64_t first_cell_ = 0;
  std::uint64_t cells_ = 0;
  std::vector<Entry> entries_;  // NaN where pow() must be asked, as in the extra last one
};

}  // namespace hk
