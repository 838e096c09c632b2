#include "engine/shortlists.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <thread>

#include "simd/loops.h"

namespace hk {
namespace {

struct Nearer {
  Index asker;
  bool operator()(const Neighbour& x, const Neighbour& y) const {
    return y.loses_to(x.id, x.distance, asker);
  }
};

struct Offer {
  Index object;
  Index other;
  double distance;
};

// What one thread keeps between tiles.
struct alignas(kCacheLine) Desk {
  Tile tile;
  std::vector<double> floors;
  std::vector<Offer> offers;
};

// Shortlists that all threads fill at once. Nearly every pair is turned away by a vector
// comparison with a thread's own, possibly stale, copy of the floors. The others are heaped up
// unsorted, and a full heap is cut to its better half, so that an offer touches little memory.
class SharedLists {
 public:
  SharedLists(Index n, Index length)
      : length_(length), heaps_(Offset{n} * 2 * length), heads_(n), floors_(n) {
    for (auto& floor : floors_) floor.store(kInfinity, std::memory_order_relaxed);
  }

  Shortlists finish(Context& context) const {
    Shortlists lists(count_of(heads_), length_, context);
    context.parallel_each(lists.size(), 40.0 * length_, [&](Index object) {
      const Span<Neighbour> heap(heap_of(object), heads_[object].count);
      std::sort(heap.begin(), heap.end(), Nearer{object});
      lists.absorb(object, heap);
    });
    return lists;
  }

  void read_tile(Span<const Segment> segments, Desk& desk, bool wide) {
    const Index begin = segments[0].begin;
    desk.floors.resize(segments[0].size());
    for (Index k = 0; k < count_of(desk.floors); ++k) desk.floors[k] = floor(begin + k);
    // Last row first: in sorted data it is the nearest, and sets a tight floor at once.
    for (Index r = count_of(segments) - 1; r >= 0; --r) {
      read_segment(segments[r], desk.floors.data() + (segments[r].begin - begin), desk.offers, wide);
    }
    deliver(desk.offers);
  }

 private:
  struct Head {
    Index count = 0;
    Index last = kNone;  // who is at the floor
    std::atomic<bool> busy{false};
  };

  double floor(Index object) const { return floors_[object].load(std::memory_order_relaxed); }
  Neighbour* heap_of(Index object) const { return &heaps_[Offset{object} * 2 * length_]; }

  void deliver(std::vector<Offer>& offers) {
    for (const Offer& offer : offers) {
      if (offer.distance > floor(offer.object)) continue;
      Head& head = heads_[offer.object];
      while (head.busy.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
      Neighbour* heap = heap_of(offer.object);
      if (Neighbour{head.last, floor(offer.object)}.loses_to(offer.other, offer.distance,
                                                             offer.object)) {
        heap[head.count++] = {offer.other, offer.distance};
      }
      if (head.count == 2 * length_) {
        std::nth_element(heap, heap + (length_ - 1), heap + head.count, Nearer{offer.object});
        head.count = length_;
        head.last = heap[length_ - 1].id;
        floors_[offer.object].store(heap[length_ - 1].distance, std::memory_order_relaxed);
      }
      head.busy.store(false, std::memory_order_release);
    }
    offers.clear();
  }

  void read_segment(const Segment& segment, double* floors, std::vector<Offer>& offers, bool wide) {
    const double* values = segment.values;
    const Index count = segment.size();
    double own_floor = floor(segment.row);
    const auto consider = [&](Index k) {
      const Index column = segment.begin + k;
      if (std::isnan(values[k])) throw missing_distance(segment.row, column);
      if (values[k] <= own_floor) offers.push_back({segment.row, column, values[k]});
      if (values[k] <= floors[k]) {
        offers.push_back({column, segment.row, values[k]});
        __builtin_prefetch(heap_of(column) + heads_[column].count);
      }
      if (offers.size() < 64) return;
      deliver(offers);
      own_floor = floor(segment.row);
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

  Index length_;
  Buffer<Neighbour> heaps_;
  std::vector<Head> heads_;
  std::vector<std::atomic<double>> floors_;
};

}  // namespace

void Shortlists::absorb(Index object, Span<const Neighbour> sorted) {
  Neighbour* list = &entries_[Offset{object} * length_];
  const Nearer nearer{object};
  // How many of each make the list. They are then merged from the far end, in place.
  Offset old = 0;
  Offset added = 0;
  while (old + added < length_) {
    ++(added < sorted.size() && nearer(sorted[added], list[old]) ? added : old);
  }
  for (Offset place = length_ - 1; added > 0; --place) {
    list[place] = old > 0 && nearer(sorted[added - 1], list[old - 1]) ? list[--old] : sorted[--added];
  }
}

Shortlists sweep(const TileSource& source, Index length, Share share, Context& context) {
  const std::vector<Index> starts = band_starts(source);
  const Index bands = count_of(starts) - 1;
  // Bands are taken in a scattered order. In sorted data each would otherwise beat the last.
  auto stride = static_cast<Offset>(0.618 * bands);
  while (std::gcd<Offset>(stride, bands) != 1) ++stride;
  SharedLists lists(source.size(), length);
  std::vector<Desk> desks(context.threads());
  const double pairs = static_cast<double>(pair_count(source.size())) / share.parts;
  context.begin_stage("Finding neighbours", pairs);
  const Index tasks = ceil_div(std::max(0, bands - share.part), share.parts);
  context.parallel_for(tasks, pairs * source.pair_cost(), [&](Index task, int worker) {
    const Offset band = (Offset{task} * share.parts + share.part) * stride % bands;
    for_each_tile(source, starts[band], starts[band + 1], desks[worker].tile, context,
                  [&](Span<const Segment> segments) {
                    lists.read_tile(segments, desks[worker], context.wide_vectors());
                  });
  });
  return lists.finish(context);
}

}  // namespace hk
