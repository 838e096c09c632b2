#include "metric/bit_rows.h"

#include <algorithm>

#include "simd/vec.h"

namespace hk {

BitRows::BitRows(MatrixView rows, Context& context)
    : width_(ceil_div<Offset>(rows.columns, 64)), words_(rows.rows * width_), ones_(rows.rows) {
  context.parallel_each(rows.rows, rows.columns + 1.0, [&](Index row) {
    for (Index first = 0; first < rows.columns; first += 64) {
      std::uint64_t word = 0;
      for (Index k = first; k < std::min(rows.columns - first, 64) + first; ++k) {
        word |= static_cast<std::uint64_t>(rows(row, k) != 0) << (k - first);
      }
      words_[row * width_ + first / 64] = word;
      ones_[row] += __builtin_popcountll(word);
    }
  });
}

void BitRows::lines(Span<const Index> rows, const BitRows& others, Span<const Index> columns,
                    double* out, Offset stride, bool wide) const {
  constexpr Offset kHeight = 4;
  // Every processor with wide vectors also counts bits in one instruction.
  vectorised(wide, [&](auto /*target*/) HK_KERNEL {
    for (Offset top = 0; top < rows.size(); top += kHeight) {
      // At the edge, the last row is repeated.
      Offset place[kHeight];
      const std::uint64_t* x[kHeight];
      HK_UNROLL
      for (Offset r = 0; r < kHeight; ++r) {
        place[r] = std::min(top + r, rows.size() - 1);
        x[r] = words(rows[place[r]]);
      }
      for (Offset c = 0; c < columns.size(); ++c) {
        const std::uint64_t* y = others.words(columns[c]);
        Offset both[kHeight] = {};
        for (Offset k = 0, end = width_; k < end; ++k) {
          HK_UNROLL
          for (Offset r = 0; r < kHeight; ++r) both[r] += __builtin_popcountll(x[r][k] & y[k]);
        }
        HK_UNROLL
        for (Offset r = 0; r < kHeight; ++r) {
          const Offset either = ones_[rows[place[r]]] - both[r] + others.ones_[columns[c]];
          out[place[r] * stride + c] = static_cast<double>(either - both[r]) /
                                       static_cast<double>(std::max<Offset>(either, 1));
        }
      }
    }
  });
}

void BitRows::keep(Span<const Index> kept) {
  for (Offset row = 0; row < kept.size(); ++row) {
    if (kept[row] != row) std::copy_n(words(kept[row]), width_, words_.data() + row * width_);
  }
  ones_ = gather(ones_, kept);
}

}  // namespace hk
