#include "tree/merges.h"

#include <algorithm>
#include <cmath>

#include "base/buffer.h"
#include "base/sort.h"

namespace hk {

void append_merges(Merges& merges, const Merges& more, Span<const Index> objects,
                   Context& context) {
  const Index before = count_of(merges);
  merges.resize(before + more.size());
  context.parallel_each(count_of(more), 4, [&](Index i) {
    HK_ASSERT(std::max(more[i].a, more[i].b) < count_of(objects));
    merges[before + i] = {objects[more[i].a], objects[more[i].b], more[i].height};
  });
}

void lift_above_children(Merges& merges, Index n, Context& context) {
  Array<double> top = context.repeat(n, -kInfinity);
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

void assemble(const Merges& merges, Span<int> left, Span<int> right, Span<int> order,
              Context& context) {
  const Index steps = count_of(merges);
  // An object's parent, or for a root, the complement of its cluster's rank. Single objects rank
  // first, by number, and then clusters, by age. A second array would double the cache misses.
  Array<Offset> link = context.tabulate(steps + 1, [](Index object) { return ~Offset{object}; });
  const auto root_of = [&](Offset object) {
    Offset root = object;
    while (link[root] >= 0) root = link[root];
    while (object != root) object = std::exchange(link[object], root);
    return root;
  };
  const auto name = [=](Offset rank) {
    return static_cast<int>(rank > steps ? rank - steps : -rank - 1);
  };
  for (Index step = 0; step < steps; ++step) {
    // In order of height, successive merges lie far apart in memory.
    const Merge& soon = merges[std::min(step + 16, steps - 1)];
    for (const Index object : {soon.a, soon.b}) __builtin_prefetch(&link[object]);
    const Offset a = root_of(merges[step].a);
    const Offset b = root_of(merges[step].b);
    HK_ASSERT(a != b);
    const Offset a_rank = ~link[a];
    const Offset b_rank = ~link[b];
    left[step] = name(std::min(a_rank, b_rank));
    right[step] = name(std::max(a_rank, b_rank));
    const Offset root = a_rank < b_rank ? b : a;
    link[a ^ b ^ root] = root;
    link[root] = ~(Offset{steps} + step + 1);
  }
  write_leaf_order(left, right, order);
}

void write_leaf_order(Span<const int> left, Span<const int> right, Span<int> order) {
  const Index steps = count_of(left);
  // Entry 0 stands for any single object. An entry holds a size, then the cluster's first place.
  Array<Index> cell(steps + 1);
  Array<Index> left_size(steps);
  cell[0] = 1;
  for (Index step = 0; step < steps; ++step) {
    left_size[step] = cell[std::max(left[step], 0)];
    cell[step + 1] = left_size[step] + cell[std::max(right[step], 0)];
  }
  cell[steps] = 0;
  // Free of branches and of scattered reads: a cluster leaves a mark in `order` that its first leaf
  // overwrites.
  const auto put = [&](int child, Index place) {
    order[place] = -child;
    cell[std::max(child, 0)] = place;
  };
  for (Index step = steps - 1; step >= 0; --step) {
    const Index place = cell[step + 1];
    put(left[step], place);
    put(right[step], place + left_size[step]);
  }
}

}  // namespace hk
