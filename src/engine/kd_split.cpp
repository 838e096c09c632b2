#include "engine/kd_split.h"

#include <algorithm>
#include <array>

#include "base/buffer.h"
#include "base/sort.h"

namespace hk {
namespace {

// Moves the items that pass to the front, without a branch to mispredict.
template <class Test>
Index partition(Keyed* items, Index first, Index last, Test passes) {
  for (Index i = first; i < last; ++i) {
    const Keyed item = items[i];
    items[i] = items[first];
    items[first] = item;
    first += static_cast<Index>(passes(item.key));
  }
  return first;
}

// A key near the one that belongs at `place`.
double pivot_for(const Keyed* items, Index first, Index last, Index place) {
  constexpr Index kSample = 63;
  const Offset count = last - first;
  if (count < 2000) {
    const double a = items[first + count / 6].key;
    const double b = items[first + count / 2].key;
    return std::max(std::min(a, b), std::min(std::max(a, b), items[last - 1 - count / 6].key));
  }
  std::array<double, kSample> sample{};
  for (Index i = 0; i < kSample; ++i) sample[i] = items[first + count * i / kSample].key;
  // Erring towards the middle leaves `place` in the smaller part.
  const Offset rank = 2 + (place - first) * Offset{kSample - 4} / count;
  std::nth_element(sample.begin(), sample.begin() + rank, sample.end());
  return sample[rank];
}

// Leaves no key before `place` greater than any from there on.
void split_at(Keyed* items, Index first, Index last, Index place) {
  for (int tries = 0; first < place && place < last; ++tries) {
    if (tries == 64) return std::nth_element(items + first, items + place, items + last);
    const double pivot = pivot_for(items, first, last, place);
    Index middle = partition(items, first, last, [=](double key) { return key < pivot; });
    if (middle == first) {
      middle = partition(items, first, last, [=](double key) { return key <= pivot; });
      if (place <= middle) return;
    }
    (place < middle ? last : first) = middle;
  }
}

struct Range {
  Index first;
  Index last;
};

struct Splitter {
  MatrixView points;
  Keyed* items;
  Index leaf;
  Index fan;

  Index widest_column(Range range) const {
    const Index count = range.last - range.first;
    const Index step = std::max(2, count / 32);
    Index widest = 0;
    double most = -1;
    for (Index column = 0; column < points.columns; ++column) {
      double low = kInfinity;
      double high = -kInfinity;
      for (Index i = range.first; i < range.last; i += step) {
        low = std::min(low, points(items[i].item, column));
        high = std::max(high, points(items[i].item, column));
      }
      widest = high - low > most ? column : widest;
      most = std::max(most, high - low);
    }
    return widest;
  }

  // Returns where the range was split: between the halves of its whole cells.
  Index split(Range range) const {
    const Offset count = range.last - range.first;
    Offset cell = leaf;
    while (cell * fan < count) cell *= fan;
    const auto place = static_cast<Index>(range.first + ceil_div(count, cell) / 2 * cell);
    const Index column = widest_column(range);
    for (Index i = range.first; i < range.last; ++i) items[i].key = points(items[i].item, column);
    split_at(items, range.first, range.last, place);
    return place;
  }

  void split_fully(Range range) const {
    if (range.last - range.first <= leaf) return;
    const Index place = split(range);
    split_fully({range.first, place});
    split_fully({place, range.last});
  }
};

}  // namespace

std::vector<Index> kd_order(MatrixView points, Index leaf, Index fan, Context& context) {
  constexpr Index kOneTask = 8192;
  const Index n = points.rows;
  const Buffer<Keyed> items(n);
  context.parallel_each(n, 2, [&](Index i) { items[i].item = i; });
  const Splitter splitter{points, items.data(), leaf, fan};
  for (std::vector<Range> ranges{{0, n}}; !ranges.empty();) {
    std::vector<Range> halves(2 * ranges.size(), {0, 0});
    context.parallel_for(count_of(ranges), 20.0 * n, [&](Offset task, int) {
      const Range range = ranges[task];
      if (range.last - range.first <= kOneTask) return splitter.split_fully(range);
      const Index place = splitter.split(range);
      halves[2 * task] = {range.first, place};
      halves[2 * task + 1] = {place, range.last};
    });
    ranges.clear();
    std::copy_if(halves.begin(), halves.end(), std::back_inserter(ranges),
                 [](Range range) { return range.last > range.first; });
  }
  std::vector<Index> order(n);
  context.parallel_each(n, 1, [&](Index i) { order[i] = items[i].item; });
  return order;
}

}  // namespace hk
