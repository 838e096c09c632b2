#include "linkage/adjusted.h"

#include "simd/loops.h"

namespace hk {

void AdjustedTiles::tile(Span<const Index> rows, Index begin, Index end, Tile& tile) const {
  base_.tile(rows, begin, end, tile);
  if (!changes()) return;
  for (Index r = 0; r < rows.size(); ++r) {
    Segment& segment = tile.segments[r];
    double* out = tile.line(r) + (segment.begin - begin);
    const double* in = std::exchange(segment.values, out);
    vectorised(wide_, [&](auto target) HK_KERNEL {
      using V = Vec<decltype(target)>;
      if (square_) {
        for_each_value<V>(segment.size(), [=](auto at) HK_KERNEL { at.put(out, at(in) * at(in)); });
        in = out;
      }
      if (weights_.empty()) return;
      const double weight = weights_[segment.row];
      const double* others = weights_.data() + segment.begin;
      for_each_value<V>(segment.size(), [&](auto at) HK_KERNEL {
        at.put(out, at(in) * factor(weight, at(others)));
      });
    });
  }
}

void AdjustedTiles::adjust(Span<const Index> rows, Span<const Index> columns,
                           double* values) const {
  if (!changes()) return;
  for (const Index row : rows) {
    for (const Index column : columns) {
      if (square_) *values *= *values;
      if (!weights_.empty()) *values *= factor(weights_[row], weights_[column]);
      ++values;
    }
  }
}

}  // namespace hk
