#include "metric/short_ranks.h"

#include <algorithm>

#include "simd/shorts.h"

namespace hk {

ShortRanks::ShortRanks(const Index* doubled, Index rows, Index columns, Context& context)
    : width_(ceil_div<Offset>(columns, 16) * 16), values_(rows * width_), shrink_(rows) {
  context.parallel_each(rows, columns, [&](Index i) {
    const Index* from = doubled + Offset{i} * columns;
    std::int16_t* to = row(i);
    Offset squares = 0;
    for (Index k = 0, count = columns; k < count; ++k) {
      const Offset centred = from[k] - count - 1;
      to[k] = static_cast<std::int16_t>(centred);
      squares += centred * centred;
    }
    std::fill(to + columns, to + width_, 0);
    shrink_[i] = 1 / root(static_cast<double>(squares));
  });
}

void ShortRanks::lines(Span<const Index> rows, const ShortRanks& others, Span<const Index> columns,
                       double* out, Offset stride, bool wide) const {
  constexpr Offset kHeight = 2;
  constexpr Offset kWidth = 4;
  vectorised(wide, [&](auto target) HK_KERNEL {
    using S = Shorts<decltype(target)>;
    using Sums = ShortSums<decltype(target)>;
    for (Offset first = 0; first < columns.size(); first += kWidth) {
      for (Offset top = 0; top < rows.size(); top += kHeight) {
        // At the edges, the last row or column is repeated.
        const auto r_at = [&](Offset r) { return std::min(top + r, rows.size() - 1); };
        const auto c_at = [&](Offset c) { return std::min(first + c, columns.size() - 1); };
        const std::int16_t* x[kHeight];
        const std::int16_t* y[kWidth];
        HK_UNROLL
        for (Offset r = 0; r < kHeight; ++r) x[r] = row(rows[r_at(r)]);
        HK_UNROLL
        for (Offset c = 0; c < kWidth; ++c) y[c] = others.row(columns[c_at(c)]);
        Sums sums[kHeight * kWidth] = {};
        for (Offset k = 0, end = width_; k < end; k += S::kLanes) {
          HK_UNROLL
          for (Offset t = 0; t < kHeight * kWidth; ++t)
            sums[t].add_products(S::load(x[t / kWidth] + k), S::load(y[t % kWidth] + k));
        }
        HK_UNROLL
        for (Offset t = 0; t < kHeight * kWidth; ++t) {
          const Offset r = r_at(t / kWidth);
          const Offset c = c_at(t % kWidth);
          const double shrink = shrink_[rows[r]] * others.shrink_[columns[c]];
          out[r * stride + c] =
              lesser(2.0, 1 - static_cast<double>(sums[t].template total<std::int64_t>()) * shrink);
        }
      }
    }
  });
}

void ShortRanks::keep(Span<const Index> kept) {
  for (Index i = 0; i < kept.size(); ++i) {
    if (kept[i] != i) std::copy_n(row(kept[i]), width_, row(i));
  }
  shrink_ = gather(shrink_, kept);
}

}  // namespace hk
