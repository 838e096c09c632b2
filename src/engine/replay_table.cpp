#include "engine/replay_table.h"

namespace hk {
namespace {

// Dead rows start at this many different places, or each write to one would hold up the next read.
constexpr Index kStagger = 32;

}  // namespace

ReplayTable::ReplayTable(Triangle& matrix, Index parts, bool wide)
    : n_(matrix.size()),
      wide_(wide),
      row_(n_),
      nowhere_stride_(Offset{n_} + kStagger),
      room_(parts * nowhere_stride_ + Offset{3 + blocks()} * n_),
      nowhere_(room_.data()),
      gone_(nowhere_ + parts * nowhere_stride_),
      nearest_(gone_ + n_),
      neighbour_(nearest_ + n_),
      floor_(neighbour_ + n_) {
  for (Index row = 0; row < n_; ++row) row_[row] = matrix.writable() + (row_origin(n_, row) + 1);
  std::fill(nowhere_, gone_, kNaN);
  std::fill_n(gone_, n_, 0.0);
  nearest_[n_ - 1] = neighbour_[n_ - 1] = kNaN;
  if (!has_floors()) std::fill_n(floor_, blocks() * n_, 0.0);
}

bool ReplayTable::write(Span<const Segment> segments, double limit) {
  return vectorised(wide_, [&, limit](auto target) HK_KERNEL {
    using V = Vec<decltype(target)>;
    auto safe = V(0.0) < limit;
    for (const Segment& segment : segments) {
            const double* from = segment.values;
      double* to = cell(segment.row, segment.begin);
      cover_values<V>(segment.size(), [&](auto at) HK_KERNEL {
        const auto value = at(from);
        safe = safe & (magnitude(V(value)) < limit);
        at.put(to, value);
      });
      // While the values are still in the cache.
      const bool whole = segment.end == n_;
      set_floors<V>(segment.row, segment.begin / kBlock, whole ? blocks() : segment.end / kBlock);
      if (whole) find_nearest<V>(segment.row);
}
    return (!safe).bits() == 0;
  });
}

void ReplayTable::release(Index row, Index part) {
  row_[row] = nowhere_ + part * nowhere_stride_ + row % kStagger;
}

// Each row closes up within its own storage, so rows are independent.
std::vector<Index> ReplayTable::compact(Context& context) {
  std::vector<Index> kept(n_);
  std::vector<Index> new_place(n_);
  Index living = 0;
  for (Index row = 0; row < n_; ++row) {
    kept[living] = row;
    new_place[row] = living;
    living += static_cast<Index>(gone_[row] == 0);
  }
  kept.resize(n_ = living);
  for (Index row = 0; row < n_; ++row) {
    const double neighbour = neighbour_[kept[row]];
    row_[row] = row_[kept[row]] + (kept[row] - row);
    nearest_[row] = nearest_[kept[row]];
    neighbour_[row] = std::isnan(neighbour) ? kNaN : new_place[static_cast<Index>(neighbour)];
  }
  std::fill_n(gone_, n_, 0.0);
  context.parallel_ranges(n_, n_ / 2.0, [&](Index first, Index last, int) {
    vectorised(wide_, [&](auto target) HK_KERNEL {
      using V = Vec<decltype(target)>;
      for (Index row = first; row < last; ++row) {
        double* values = cell(row, row + 1);
        const auto old = [values, from = kept.data() + row + 1, skipped = kept[row] + Offset{1}](
                             Offset k) HK_KERNEL { return values + (from[k] - skipped); };
        for_each_value<V>(n_ - row - 1, [=](auto at) HK_KERNEL { at.put(values, at.gather(old)); });
        set_floors<V>(row, 0, blocks());
      }
    });
  });
  return kept;
}

}  // namespace hk
