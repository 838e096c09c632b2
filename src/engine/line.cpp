#include "engine/line.h"

#include <algorithm>

#include "base/buffer.h"
#include "base/sort.h"

namespace hk {
namespace {

// Positions inside an interval are measured from its ends, so an offset costs no digits.
struct Interval {
  double low;
  double high;
  double from_low;   // to the point that neighbours on the left measure to
  double from_high;  // and those on the right
  double weight;
  double scatter;  // half the mean distance between two members, for ward.D
  double height;
  Index object;
};

double reach(const Interval& a, const Interval& b) {
  return a.from_high + (b.low - a.high) + b.from_low;
}

double distance(const Interval& a, const Interval& b, Linkage linkage) {
  if (!is_ward(linkage)) return reach(a, b);
  const double factor = Ward::factor(a.weight, b.weight);
  if (linkage == Linkage::kWardD2) return root(factor) * reach(a, b);
  return factor * (reach(a, b) - a.scatter - b.scatter);
}

Interval joined(const Interval& a, const Interval& b, double height, Linkage linkage) {
  const double distance = reach(a, b);
  Interval both{a.low, b.high, 0, 0, a.weight + b.weight, 0, height, a.object};
  if (linkage == Linkage::kComplete) {
    both.from_low = both.from_high = b.high - a.low;
  } else {
    const double b_share = share_of_second(linkage, a.weight, b.weight);
    const double a_share = share_of_second(linkage, b.weight, a.weight);
    both.from_low = a.from_low + b_share * distance;
    both.from_high = b.from_high + a_share * distance;
    both.scatter =
        a_share * (a_share * a.scatter + b_share * distance) + b_share * b_share * b.scatter;
  }
  return both;
}

}  // namespace

Attempt merge_on_line(Span<const double> values, const std::vector<double>& weights,
                      Linkage linkage, double margin, Context& context) {
  const Index n = count_of(values);
  const Buffer<Keyed> sorted(n);
  context.parallel_each(n, 2, [&](Index i) { sorted[i] = {values[i], i}; });
  sort_keyed(sorted, context);
  Attempt result;
  if (linkage == Linkage::kSingle) {
    // The distances between neighbours are the spanning tree.
    result.merges = context.tabulate(n - 1, [&](Index i) {
      return Merge{sorted[i].item, sorted[i + 1].item, sorted[i + 1].key - sorted[i].key};
    });
    return result;
  }
  result.merges.reserve(n);
  // Along `behind`, each interval is nearer to the one before it than that is to its own. Intervals
  // that a merge has put in doubt wait in `ahead`.
  struct Link {
    Interval interval;
    double back;
  };
  std::vector<Link> behind;
  std::vector<Interval> ahead;
  for (Index next = 0; count_of(result.merges) < n - 1;) {
    if (ahead.empty() && next < n) {
      if (next % 65536 == 0) context.checkpoint();
      __builtin_prefetch(&weights[sorted[std::min(next + 16, n - 1)].item]);
      const Keyed point = sorted[next++];
      Interval& alone = ahead.emplace_back();
      alone.low = alone.high = point.key;
      alone.weight = weights[point.item];
      alone.object = point.item;
    }
    const double onward = ahead.empty() || behind.empty()
                              ? kInfinity
                              : distance(behind.back().interval, ahead.back(), linkage);
    if (behind.size() < 2 || onward < behind.back().back) {
      behind.push_back({ahead.back(), onward});
      ahead.pop_back();
      continue;
    }
    const Link& b = behind.back();
    const Link& a = behind[behind.size() - 2];
    result.near_tie |= within(std::min(a.back, onward), b.back, margin);
    const double height = std::max({b.back, a.interval.height, b.interval.height});
    result.merges.push_back({a.interval.object, b.interval.object, height});
    ahead.push_back(joined(a.interval, b.interval, height, linkage));
    behind.resize(behind.size() - 2);
  }
  return result;
}

}  // namespace hk
