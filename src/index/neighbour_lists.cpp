#include "index/neighbour_lists.h"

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

// Moves the nearest of a heap to its front, at least `fewest` and at most `most`, with the farthest
// of those last. Returns how many. The inner loop has no branch, which would go wrong half the
// time.
Index keep_nearest(Span<Neighbour> heap, Index fewest, Index most, Index asker) {
  const Nearer nearer{asker};
  for (Index first = 0, last = count_of(heap);;) {
    // Taking the median of three would cost more than it saves, but sorted input must not be slow.
    std::swap(heap[first + (last - first) / 2], heap[last - 1]);
    const Neighbour pivot = heap[last - 1];
    Index middle = first;
    for (Index i = first; i < last - 1; ++i) {
      // Field by field: a load of the whole would stall on the stores just made.
      const Neighbour item{std::exchange(heap[i].id, heap[middle].id),
                           std::exchange(heap[i].distance, heap[middle].distance)};
      heap[middle].id = item.id;
      heap[middle].distance = item.distance;
      middle += static_cast<Index>(nearer(item, pivot));
    }
    std::swap(heap[middle], heap[last - 1]);
    if (middle + 1 >= fewest && middle + 1 <= most) return middle + 1;
    middle + 1 < fewest ? first = middle + 1 : last = middle;
  }
}

struct Offer {
  Index object;
  Index other;
  double distance;
};

constexpr Index kStep = 64;

// What one thread keeps between tiles.
struct alignas(kCacheLine) Scratch {
  Tile tile;
  std::vector<double> radii;
  std::array<Offer, 3 * kStep + 1> offers;
  Index offer_count = 0;
};

// Neighbour lists that all threads fill at once. Nearly every pair is turned away by a vector
// comparison with a thread's own, possibly stale, copy of the radii. The others are heaped up
// unsorted, and a full heap is cut to its better half, so that an offer touches little memory.
class SharedLists {
 public:
  SharedLists(Index n, Index length)
      : length_(length), heaps_(Offset{n} * 2 * length), heads_(n), radii_(n) {
    for (auto& radius : radii_) radius.store(kInfinity, std::memory_order_relaxed);
  }

  NeighbourLists finish(Context& context) const {
    NeighbourLists lists(count_of(heads_), length_, context);
    context.parallel_each(lists.size(), 40.0 * length_, [&](Index object) {
      Span<Neighbour> heap(heap_of(object), heads_[object].count);
      if (heap.size() > length_) heap = heap.slice(0, keep_nearest(heap, length_, length_, object));
      std::sort(heap.begin(), heap.end(), Nearer{object});
      lists.absorb(object, heap);
    });
    return lists;
  }

  void read_tile(Span<const Segment> segments, Scratch& scratch, bool wide) {
    const Index begin = segments[0].begin;
    scratch.radii.resize(segments[0].size());
    for (Index k = 0; k < count_of(scratch.radii); ++k) scratch.radii[k] = radius(begin + k);
    // Last row first: in sorted data it is the nearest, and sets a tight radius at once.
    for (Index r = count_of(segments) - 1; r >= 0; --r) {
      read_segment(segments[r], scratch.radii.data() + (segments[r].begin - begin), scratch, wide);
    }
    deliver(scratch);
  }

 private:
  struct Head {
    std::atomic<Index> count{0};
    Index last = kNone;  // the neighbour that sets the radius
    std::atomic<bool> busy{false};
  };

  double radius(Index object) const { return radii_[object].load(std::memory_order_relaxed); }
  Neighbour* heap_of(Index object) const { return &heaps_[Offset{object} * 2 * length_]; }

  void deliver(Scratch& scratch) {
    const Span<const Offer> offers(scratch.offers.data(), std::exchange(scratch.offer_count, 0));
    for (const Offer& offer : offers) {
      if (std::isnan(offer.distance)) throw missing_distance(offer.object, offer.other);
      __builtin_prefetch(heap_of(offer.object) +
                         heads_[offer.object].count.load(std::memory_order_relaxed));
    }
    for (const auto [object, other, distance] : offers) {
      Head& head = heads_[object];
      while (head.busy.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
      Neighbour* heap = heap_of(object);
      Index count = head.count.load(std::memory_order_relaxed);
      heap[count] = {other, distance};
      count += static_cast<Index>(
          Neighbour{head.last, radius(object)}.loses_to(other, distance, object));
      if (count == 2 * length_) {
        count = keep_nearest({heap, count}, length_, length_ + length_ / 3, object);
        head.last = heap[count - 1].id;
        radii_[object].store(heap[count - 1].distance, std::memory_order_relaxed);
      }
      head.count.store(count, std::memory_order_relaxed);
      head.busy.store(false, std::memory_order_release);
    }
  }

  void read_segment(const Segment segment, const double* radii, Scratch& scratch, bool wide) {
    const double* values = segment.values;
    const Index count = segment.size();
    vectorised(wide, [&](auto target) HK_KERNEL {
      using V = Vec<decltype(target)>;
      double own_radius = radius(segment.row);
      for (Index from = 0; from < count; from += kStep) {
        const auto too_far = [=](Index k) HK_KERNEL {
          const At<V> at{from + k};
          return std::uint64_t{(greater(V(own_radius), at(radii)) < at(values)).bits()} << k;
        };
        std::uint64_t closed = 0;
        if (from + kStep <= count) {
          HK_UNROLL
          for (Index k = 0; k < kStep; k += V::kLanes) closed |= too_far(k);
        } else {
          closed = ~std::uint64_t{0} << (count - from);
          for (Index k = 0; from + k + V::kLanes <= count; k += V::kLanes) closed |= too_far(k);
        }
        Offer* next = scratch.offers.data() + scratch.offer_count;
        for (std::uint64_t open = ~closed; open != 0; open &= open - 1) {
          const Index k = from + __builtin_ctzll(open);
          const double value = values[k];
          *next = {segment.row, segment.begin + k, value};
          next += static_cast<int>(!(value > own_radius));
          *next = {segment.begin + k, segment.row, value};
          next += static_cast<int>(value <= radii[k]);
        }
        scratch.offer_count = static_cast<Index>(next - scratch.offers.data());
        if (scratch.offer_count < kStep) continue;
        deliver(scratch);
        own_radius = radius(segment.row);
      }
    });
  }

  Index length_;
  Buffer<Neighbour> heaps_;
  std::vector<Head> heads_;
  std::vector<std::atomic<double>> radii_;
};

}  // namespace

void NeighbourLists::absorb(Index object, Span<const Neighbour> sorted) {
  Neighbour* list = &entries_[Offset{object} * length_];
  const Nearer nearer{object};
  // How many of each make the list. They are then merged from the far end, in place.
  Offset old = 0;
  Offset added = 0;
  while (old + added < length_) {
    ++(added < sorted.size() && nearer(sorted[added], list[old]) ? added : old);
  }
  for (Offset place = length_ - 1; added > 0; --place) {
    list[place] =
        old > 0 && nearer(sorted[added - 1], list[old - 1]) ? list[--old] : sorted[--added];
  }
}

NeighbourLists neighbour_pass(const TileSource& source, Index length, Share share,
                              Context& context) {
  const std::vector<Index> starts = band_starts(source);
  const Index bands = count_of(starts) - 1;
  // Bands are taken in a scattered order. In sorted data each would otherwise beat the last.
  auto stride = static_cast<Offset>(0.618 * bands);
  while (std::gcd<Offset>(stride, bands) != 1) ++stride;
  SharedLists lists(source.size(), length);
  std::vector<Scratch> scratches(context.threads());
  const double pairs = static_cast<double>(pair_count(source.size())) / share.parts;
  context.begin_stage("Finding neighbours", pairs);
  const Index tasks = ceil_div(std::max(0, bands - share.part), share.parts);
  context.parallel_for(tasks, pairs * source.pair_cost(), [&](Index task, int worker) {
    const Offset band = (Offset{task} * share.parts + share.part) * stride % bands;
    for_each_tile(source, starts[band], starts[band + 1], scratches[worker].tile, context,
                  [&](Span<const Segment> segments) {
                    lists.read_tile(segments, scratches[worker], context.wide_vectors());
                  });
  });
  return lists.finish(context);
}

}  // namespace hk
