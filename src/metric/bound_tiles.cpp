#include "metric/bound_tiles.h"

namespace hk {

void BoundTiles::tile(Span<const Index> rows, Index begin, Index end, Tile& tile) const {
  static_assert(Tile::kAlignment % ShortPanels::kPanel == 0);
  std::array<Index, Tile::kRows> points{};
  for (Index r = 0; r < rows.size(); ++r) {
    points[r] = points_[rows[r]];
    tile.segments[r] = after_diagonal(rows[r], begin, end, tile.line(r));
  }
  double* out = tile.line(0);
  const bool takes_root = bounds_.takes_root();
  const double unit = takes_root ? root(bounds_.unit()) : bounds_.unit();
  vectorised(wide_, [&](auto target) HK_KERNEL {
    using F = Floats<decltype(target)>;
    const auto write = [=](Index r, Index first, const F& key) HK_KERNEL {
      const F bound = greater(key, F(0));
      (takes_root ? root(bound) : bound).store(out + r * Tile::kStride + (first - begin), unit);
    };
    panels_.for_each_key<decltype(target)>({points.data(), rows.size()}, begin, end, write);
  });
}

}  // namespace hk
