#include "tree/cophenetic.h"

#include <algorithm>

#include "simd/loops.h"

namespace hk {
namespace {

// Sums about the means, which combine without cancellation (Chan, Golub and LeVeque 1983).
struct Moments {
  double count = 0, x = 0, y = 0, xx = 0, yy = 0, xy = 0;

  void absorb(const Moments& other) {
    const double share = other.count / (count + other.count);
    const double dx = other.x - x;
    const double dy = other.y - y;
    xx += other.xx + dx * dx * count * share;
    yy += other.yy + dy * dy * count * share;
    xy += other.xy + dx * dy * count * share;
    x += dx * share;
    y += dy * share;
    count += other.count;
  }
};

Moments moments_of(const double* x, const double* y, Index count, bool wide) {
  return vectorised(wide, [&](auto target) HK_KERNEL {
    const auto sum = [&](auto value)
                         HK_KERNEL { return sum_values<Vec<decltype(target)>>(count, value); };
    // Measured from the first value, the mean of a constant row is exact.
    const double x0 = x[0];
    const double y0 = y[0];
    const double mx = x0 + sum([=](auto at) HK_KERNEL { return at(x) - x0; }) / count;
    const double my = y0 + sum([=](auto at) HK_KERNEL { return at(y) - y0; }) / count;
    return Moments{static_cast<double>(count),
                   mx,
                   my,
                   sum([=](auto at) HK_KERNEL { return (at(x) - mx) * (at(x) - mx); }),
                   sum([=](auto at) HK_KERNEL { return (at(y) - my) * (at(y) - my); }),
                   sum([=](auto at) HK_KERNEL { return (at(x) - mx) * (at(y) - my); })};
  });
}

}  // namespace

CopheneticRows::CopheneticRows(const Dendrogram& tree, const std::vector<Index>& leaves)
    : leaves_(leaves), climbs_(tree.leaves() + tree.steps(), {kNone, 0, 0, 0}) {
  const Layout layout(tree);
  place_ = gather(layout.first, leaves);
  for (Index step = 0; step < tree.steps(); ++step) {
    const Index a = tree.node(tree.left[step]);
    const Index b = tree.node(tree.right[step]);
    climbs_[a] = {tree.leaves() + step, layout.first[b], layout.size[b], tree.height[step]};
    climbs_[b] = {tree.leaves() + step, layout.first[a], layout.size[a], tree.height[step]};
  }
}

void CopheneticRows::read(Index row, std::vector<double>& room, double* out) const {
  room.resize(climbs_.size() / 2 + 1);
  for (Climb up = climbs_[leaves_[row]]; up.parent != kNone; up = climbs_[up.parent]) {
    std::fill_n(&room[up.first], up.size, up.height);
  }
  for (Index later = row + 1; later < count_of(place_); ++later) *out++ = room[place_[later]];
}

double correlate_rows(const DistanceRows& a, const DistanceRows& b, Index n, Context& context) {
  struct Room {
    std::vector<double> spare, x, y;
  };
  std::vector<Room> rooms(context.threads());
  std::vector<Moments> by_row(n - 1);
  for_each_row(n, context, [&](Index row, int worker) {
    Room& room = rooms[worker];
    room.x.resize(n);
    room.y.resize(n);
    a.read(row, room.spare, room.x.data());
    b.read(row, room.spare, room.y.data());
    by_row[row] = moments_of(room.x.data(), room.y.data(), n - row - 1, context.wide_vectors());
  });
  Moments all;
  for (const Moments& row : by_row) all.absorb(row);
  return std::clamp(all.xy / (root(all.xx) * root(all.yy)), -1.0, 1.0);
}

}  // namespace hk
