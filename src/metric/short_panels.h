// Some short rows, packed so that a few points meet sixteen others in registers.
#pragma once

#include <limits>

#include "metric/short_rows.h"
#include "simd/shorts.h"

namespace hk {

class ShortPanels {
 public:
  static constexpr Index kPanel = 16;

  // Place i holds points[i]. `rows` must outlive this.
  ShortPanels(const ShortRows& rows, Span<const Index> points, Context& context);

  void put(Index place, Index point);
  // Gives a place an infinite key with all.
  void clear(Index place) { terms_[place] = std::numeric_limits<float>::infinity(); }

  // Calls use(r, first, keys) with the keys from points[r] to a vector of places from `first`
  // on. It covers the panels from `begin`, a multiple of kPanel, to `end`.
  template <class Target, class Use>
  HK_INLINE void for_each_key(Span<const Index> points, Index begin, Index end, Use use) const {
    // Eight of the sixteen registers hold sums.
    constexpr int kHeight = ShortSums<Target>::kLanes / 2;
    const auto run = [&](auto manhattan) HK_KERNEL {
      for (Index first = begin; first < end; first += kPanel) {
        Index r = 0;
        for (; r + kHeight <= points.size(); r += kHeight) {
          register_tile<Target, manhattan, kHeight>(points, r, first, use);
        }
        for (; r < points.size(); ++r) register_tile<Target, manhattan, 1>(points, r, first, use);
      }
    };
    rows_.manhattan() ? run(std::true_type()) : run(std::false_type());
  }

 private:
  template <class Target, bool kManhattan, int kHeight, class Use>
  HK_INLINE void register_tile(Span<const Index> points, Index top, Index first, Use& use) const {
    using S = Shorts<Target>;
    using F = Floats<Target>;
    constexpr int kAcross = kPanel / F::kLanes;
    const std::int16_t* x[kHeight];
    ShortSums<Target> sums[kHeight][kAcross] = {};
    HK_UNROLL
    for (int r = 0; r < kHeight; ++r) x[r] = rows_[points[top + r]];
    const std::int16_t* panel = &values_[first * width_];
    for (Offset k = 0, end = width_; k < end; k += 2, panel += Offset{2} * kPanel) {
      HK_UNROLL
      for (int r = 0; r < kHeight; ++r) {
        const S pair = S::repeat_pair(x[r] + k);
        HK_UNROLL
        for (Offset v = 0; v < kAcross; ++v) {
          const S others = S::load(panel + v * S::kLanes);
          kManhattan ? sums[r][v].add_least(pair, others) : sums[r][v].add_products(pair, others);
        }
      }
    }
    HK_UNROLL
    for (int r = 0; r < kHeight; ++r) {
      const Index point = points[top + r];
      HK_UNROLL
      for (int v = 0; v < kAcross; ++v) {
        const Index place = first + v * F::kLanes;
        use(top + r, place,
            short_key(rows_.term(point), rows_.unit(point), F::load(&terms_[place]),
                      F::load(&units_[place]), sums[r][v].floats()));
      }
    }
  }

  const ShortRows& rows_;
  Offset width_;  // an even number of columns
  // A panel holds two columns of each of its points, then the next two.
  Buffer<std::int16_t> values_;
  Buffer<float> units_;
  Buffer<float> terms_;
};

}  // namespace hk
