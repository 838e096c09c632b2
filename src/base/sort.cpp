#include "base/sort.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/buffer.h"

namespace hk {
namespace {

constexpr Index kFewItems = 24;

void insertion_sort(Span<Keyed> items) {
  for (Offset i = 1; i < items.size(); ++i) {
    if (items[i].key > items[i - 1].key) continue;
    const Keyed item = items[i];
    Offset j = i;
    for (; j > 0 && item < items[j - 1]; --j) items[j] = items[j - 1];
    items[j] = item;
  }
}

}  // namespace

// Deals the keys into equal-width buckets, which leaves only short runs out of order.
void sort_keyed(Span<Keyed> items, Keyed* spare) {
  const Index n = count_of(items);
  double low = kInfinity;
  double high = -kInfinity;
  for (const Keyed& item : items) {
    low = std::min(low, item.key);
    high = std::max(high, item.key);
  }
  const Offset buckets = Offset{2} * n;
  const double scale = static_cast<double>(buckets - 1) / (high - low);
  if (n <= kFewItems || !(scale > 0 && scale < kInfinity)) {
    std::sort(items.begin(), items.end());
    return;
  }
  const auto bucket = [&](const Keyed& item) {
    return static_cast<Offset>((item.key - low) * scale);
  };
  std::vector<Index> next(buckets + 1);
  Index fullest = 0;
  for (const Keyed& item : items) fullest = std::max(fullest, ++next[bucket(item) + 1]);
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::copy(items.begin(), items.end(), spare);
  for (Index i = 0; i < n; ++i) items[next[bucket(spare[i])]++] = spare[i];
  if (fullest > kFewItems) {
    Index first = 0;
    for (const Index last : next) {
      if (last - first > kFewItems) std::sort(items.begin() + first, items.begin() + last);
      first = last;
    }
  }
  insertion_sort(items);
}

// Sample sort: evenly filled ranges of keys, each then small enough for one core's cache.
void sort_keyed(Span<Keyed> items, Context& context) {
  constexpr Index kRanges = 256;
  constexpr Index kOversampling = 8;
  constexpr Index kPieces = 64;
  const Offset n = items.size();
  const Buffer<Keyed> spare(n);
  if (n < 30000) {
    sort_keyed(items, spare.data());
    return;
  }
  std::vector<double> sample(Offset{kRanges} * kOversampling);
  for (Index i = 0; i < count_of(sample); ++i) sample[i] = items[n * i / count_of(sample)].key;
  std::sort(sample.begin(), sample.end());
  std::array<double, kRanges> lowest{};
  for (Offset range = 0; range < kRanges; ++range) lowest[range] = sample[range * kOversampling];

  const Buffer<std::uint8_t> range_of(n);
  std::vector<std::array<Index, kRanges>> next(kPieces);
  const auto each_item = [&](const auto& visit) {
    context.parallel_for(kPieces, 5.0 * static_cast<double>(n), [&](Index piece, int) {
      const Offset last = n * (piece + 1) / kPieces;
      for (Offset i = n * piece / kPieces; i < last; ++i) visit(i, next[piece]);
    });
  };
  each_item([&](Offset i, auto& counts) {
    Index range = 0;
#pragma GCC unroll 8
    for (Index step = kRanges / 2; step > 0; step /= 2) {
      range += step * static_cast<Index>(items[i].key >= lowest[range + step]);
    }
    range_of[i] = static_cast<std::uint8_t>(range);
    ++counts[range];
    spare[i] = items[i];
  });
  std::array<Index, kRanges + 1> start{};
  for (Index range = 0, total = 0; range < kRanges; ++range) {
    for (auto& counts : next) total += std::exchange(counts[range], total);
    start[range + 1] = total;
  }
  each_item([&](Offset i, auto& places) { items[places[range_of[i]]++] = spare[i]; });
  context.parallel_for(kRanges, 15.0 * static_cast<double>(n), [&](Index range, int) {
    sort_keyed(items.slice(start[range], start[range + 1]), spare.data() + start[range]);
  });
}

}  // namespace hk
