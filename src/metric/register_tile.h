// The kernel of every metric: a few rows against one panel of points, with all sums in registers.
#pragma once

#include <algorithm>

#include "metric/points.h"
#include "metric/terms.h"

namespace hk {

// row_at(r) gives the first value of a row, whose others follow every kStep. A panel holds one
// column of its points after another.
template <class Term, class V, int kHeight, Offset kStep, class RowAt, class Put>
HK_INLINE void register_tile(Index top, RowAt row_at, const double* panel, Index columns,
                             const TermSettings settings, Put put) {
  constexpr int kAcross = Points::kPanel / V::kLanes;
  const double* x[kHeight];
  Term terms[kHeight][kAcross] = {};
  HK_UNROLL
  for (int r = 0; r < kHeight; ++r) x[r] = row_at(top + r);
  for (Offset k = 0; k < columns * kStep; k += kStep, panel += Points::kPanel) {
    HK_UNROLL
    for (int r = 0; r < kHeight; ++r) {
      const V value = x[r][k];
      HK_UNROLL
      for (Offset v = 0; v < kAcross; ++v) {
        terms[r][v].add(value, V::load(panel + v * V::kLanes), settings);
      }
    }
  }
  HK_UNROLL
  for (int r = 0; r < kHeight; ++r) {
    HK_UNROLL
    for (int v = 0; v < kAcross; ++v) put(top + r, v * V::kLanes, terms[r][v].total(settings));
  }
}

// Calls put(r, k, totals) for each row, and each vector of points from k on in some panels.
template <template <class> class Term, class V, Offset kStep, class RowAt, class Put>
HK_INLINE void for_each_total(Index rows, RowAt row_at, const double* panels, Index panel_count,
                              Index columns, const TermSettings& settings, Put put) {
  // Eight of the sixteen registers hold sums.
  constexpr int kHeight = std::max(1, V::kLanes / Term<V>::kSums);
  for (Index first = 0; first < panel_count * Points::kPanel; first += Points::kPanel) {
    const double* panel = panels + Offset{first} * columns;
    const auto put_here = [=](Index r, Index k, const V& total)
                              HK_KERNEL { put(r, first + k, total); };
    Index r = 0;
    for (; kHeight > 1 && r + kHeight <= rows; r += kHeight) {
      register_tile<Term<V>, V, kHeight, kStep>(r, row_at, panel, columns, settings, put_here);
    }
    for (; r < rows; ++r) {
      register_tile<Term<V>, V, 1, kStep>(r, row_at, panel, columns, settings, put_here);
    }
  }
}

}  // namespace hk
