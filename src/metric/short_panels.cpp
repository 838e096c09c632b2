#include "metric/short_panels.h"

#include <algorithm>

namespace hk {

ShortPanels::ShortPanels(const ShortRows& rows, Span<const Index> points, Context& context)
    : rows_(rows),
      width_(ceil_div<Offset>(rows.columns(), 2) * 2),
      values_(ceil_div<Offset>(points.size(), kPanel) * kPanel * width_),
      units_(values_.size() / width_),
      terms_(units_.size()) {
  const Index n = count_of(points);
  const double cost = kPanel * (5 + 0.3 * rows.columns());
  context.parallel_each(ceil_div(n, kPanel), cost, [&](Index panel) {
    for (Index place = panel * kPanel; place < (panel + 1) * kPanel; ++place) {
      put(place, points[std::min(place, n - 1)]);
      if (place >= n) clear(place);
    }
  });
}

void ShortPanels::put(Index place, Index point) {
  const std::int16_t* from = rows_[point];
  std::int16_t* to = &values_[place / kPanel * width_ * kPanel + Offset{2} * (place % kPanel)];
  for (Offset k = 0, end = width_; k < end; k += 2) {
    std::memcpy(to + k * kPanel, from + k, 2 * sizeof(std::int16_t));
  }
  units_[place] = rows_.unit(point);
  terms_[place] = rows_.term(point);
}

}  // namespace hk
