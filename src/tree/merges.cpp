#include "tree/merges.h"

#include <algorithm>
#include <cmath>

#include "base/buffer.h"
#include "base/sort.h"
#include "base/union_find.h"

namespace hk {

void append_merges(Merges& merges, const Merges& more, Span<const Index> objects) {
  for (const Merge& merge : more) {
    merges.push_back({objects[merge.a], objects[merge.b], merge.height});
  }
}

void lift_above_children(Merges& merges, Index n) {
  std::vector<double> top(n, -kInfinity);
  for (Merge& merge : merges) {
    top[merge.a] = merge.height = std::max({merge.height, top[merge.a], top[merge.b]});
  }
}

void sort_by_height(Merges& merges, Context& context) {
  const auto lower = [](const Merge& x, const Merge& y) { return x.height < y.height; };
  if (std::is_sorted(merges.begin(), merges.end(), lower)) return;
  const Index count = count_of(merges);
  const Buffer<Keyed> order(count);
  const Buffer<Merge> unsorted(count);
  context.parallel_each(count, 3, [&](Index i) {
    order[i] = {merges[i].height, i};
    unsorted[i] = merges[i];
  });
  sort_keyed(order, context);
  context.parallel_each(count, 5, [&](Index i) { merges[i] = unsorted[order[i].item]; });
}

bool has_close_heights(const Merges& sorted, double margin) {
  const auto close = [&](const Merge& x, const Merge& y) {
    return within(y.height, x.height, margin);
  };
  return std::adjacent_find(sorted.begin(), sorted.end(), close) != sorted.end();
}

void assemble(const Merges& merges, Span<int> left, Span<int> right, Span<int> order) {
  constexpr Index kLookAhead = 16;
  const Index steps = count_of(merges);
  UnionFind clusters(steps + 1);
  // R's name for the cluster at each root: the step that made it, or 0 while it is one object.
  std::vector<int> made_at(steps + 1);
  for (Index step = 0; step < steps; ++step) {
    const Merge& soon = merges[std::min(step + kLookAhead, steps - 1)];
    for (const Index object : {soon.a, soon.b}) {
      clusters.prefetch(object);
      __builtin_prefetch(&made_at[object]);
    }
    const Index a = clusters.find(merges[step].a);
    const Index b = clusters.find(merges[step].b);
    // Single objects come first, by number, and then clusters, by age.
    const Offset a_rank = made_at[a] > 0 ? Offset{steps} + made_at[a] : a;
    const Offset b_rank = made_at[b] > 0 ? Offset{steps} + made_at[b] : b;
    const auto name = [=](Offset rank) {
      return static_cast<int>(rank > steps ? rank - steps : -rank - 1);
    };
    left[step] = name(std::min(a_rank, b_rank));
    right[step] = name(std::max(a_rank, b_rank));
    const Index root = a_rank < b_rank ? b : a;
    clusters.attach(a ^ b ^ root, root);
    made_at[root] = step + 1;
  }
  write_leaf_order(left, right, order);
}

void write_leaf_order(Span<const int> left, Span<const int> right, Span<int> order) {
  const Index steps = count_of(left);
  // Entry 0 stands for any single object. An entry holds a size, then the cluster's first place.
  std::vector<Index> cell(steps + 1, 1);
  for (Index step = 0; step < steps; ++step) {
    cell[step + 1] = cell[std::max(left[step], 0)] + cell[std::max(right[step], 0)];
  }
  cell[steps] = 0;
  for (Index step = steps - 1; step >= 0; --step) {
    Index place = cell[step + 1];
    for (const int child : {left[step], right[step]}) {
      // Free of branches: a cluster leaves a mark in `order` that its first leaf overwrites.
      order[place] = -child;
      cell[0] = 1;
      place += std::exchange(cell[std::max(child, 0)], place);
    }
  }
}

}  // namespace hk
