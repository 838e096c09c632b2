#include "engine/shortlists.h"

#include <atomic>
#include <cmath>
#include <numeric>
#include <thread>

#include "simd/loops.h"

namespace hk {
namespace {

// Shortlists that all threads fill at once. Nearly every pair is turned away by a vector
// comparison with a thread's own, possibly stale, copy of the floors.
class SharedLists {
 public:
  SharedLists(Index n, Index length, Context& context)
      : lists_(n, length, context), floors_(n), busy_(n) {
    for (auto& floor : floors_) floor.store(kInfinity, std::memory_order_relaxed);
  }

  Shortlists take() { return std::move(lists_); }

  void read_tile(Span<const Segment> segments, std::vector<double>& floors, bool wide) {
    const Index begin = segments[0].begin;
    floors.resize(segments[0].size());
    for (Index k = 0; k < count_of(floors); ++k) floors[k] = floor(begin + k);
    // Last row first: in sorted data it is the nearest, and sets a tight floor at once.
    for (Index r = count_of(segments) - 1; r >= 0; --r) {
      read_segment(segments[r], floors.data() + (segments[r].begin - begin), wide);
    }
  }

 private:
  double floor(Index object) const { return floors_[object].load(std::memory_order_relaxed); }

  // Returns the new floor.
  double offer(Index object, Index other, double distance) {
    while (busy_[object].exchange(true, std::memory_order_acquire)) std::this_thread::yield();
    lists_.offer(object, other, distance);
    const double floor = lists_.floor(object);
    floors_[object].store(floor, std::memory_order_relaxed);
    busy_[object].store(false, std::memory_order_release);
    return floor;
  }

  void read_segment(const Segment& segment, double* floors, bool wide) {
    const double* values = segment.values;
    const Index count = segment.size();
    double own_floor = floor(segment.row);
    const auto consider = [&](Index k) {
      const Index column = segment.begin + k;
      if (std::isnan(values[k])) throw missing_distance(segment.row, column);
      if (values[k] <= own_floor) own_floor = offer(segment.row, column, values[k]);
      if (values[k] <= floors[k]) floors[k] = offer(column, segment.row, values[k]);
    };
    constexpr Index kStep = 16;
    const Index whole = count / kStep * kStep;
    vectorised(wide, [&](auto target) HK_KERNEL {
      using V = Vec<decltype(target)>;
      for (Index k = 0; k < whole; k += kStep) {
        const V own = own_floor;
        unsigned too_far = 0;
        HK_UNROLL
        for (Index lane = 0; lane < kStep; lane += V::kLanes) {
          const At<V> at{k + lane};
          too_far |= (greater(own, at(floors)) < at(values)).bits() << lane;
        }
        for (unsigned open = too_far ^ 0xFFFFU; open != 0; open &= open - 1) {
          consider(k + lowest_bit(open));
        }
      }
    });
    for (Index k = whole; k < count; ++k) consider(k);
  }

  Shortlists lists_;
  std::vector<std::atomic<double>> floors_;
  std::vector<std::atomic<bool>> busy_;
};

}  // namespace

Shortlists sweep(const TileSource& source, Index length, Share share, Context& context) {
  const std::vector<Index> starts = band_starts(source);
  const Index bands = count_of(starts) - 1;
  // Bands are taken in a scattered order. In sorted data each would otherwise beat the last.
  auto stride = static_cast<Offset>(0.618 * bands);
  while (std::gcd<Offset>(stride, bands) != 1) ++stride;
  SharedLists lists(source.size(), length, context);
  std::vector<Tile> tiles(context.threads());
  std::vector<std::vector<double>> floors(context.threads());
  const double pairs = static_cast<double>(pair_count(source.size())) / share.parts;
  context.begin_stage("Finding neighbours", pairs);
  const Index tasks = ceil_div(std::max(0, bands - share.part), share.parts);
  context.parallel_for(tasks, pairs * source.pair_cost(), [&](Index task, int worker) {
    const Offset band = (Offset{task} * share.parts + share.part) * stride % bands;
    for_each_tile(source, starts[band], starts[band + 1], tiles[worker], context,
                  [&](Span<const Segment> segments) {
                    lists.read_tile(segments, floors[worker], context.wide_vectors());
                  });
  });
  return lists.take();
}

}  // namespace hk
