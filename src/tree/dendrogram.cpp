#include "tree/dendrogram.h"

namespace hk {

Index first_bad_step(const Dendrogram& tree) {
  std::vector<char> used(Offset{2} * tree.leaves());
  for (Index step = 0; step < tree.steps(); ++step) {
    for (const int child : {tree.left[step], tree.right[step]}) {
      if (child < -tree.leaves() || child == 0 || child > step) return step;
      if (std::exchange(used[tree.node(child)], 1) != 0) return step;
    }
  }
  return kNone;
}

Layout::Layout(const Dendrogram& tree)
    : first(tree.leaves() + tree.steps()), size(first.size(), 1) {
  const Index n = tree.leaves();
  for (Index step = 0; step < tree.steps(); ++step) {
    size[n + step] = size[tree.node(tree.left[step])] + size[tree.node(tree.right[step])];
  }
  for (Index step = tree.steps() - 1; step >= 0; --step) {
    const Index left = tree.node(tree.left[step]);
    first[left] = first[n + step];
    first[tree.node(tree.right[step])] = last(left);
  }
}

std::vector<double> peak_heights(const Dendrogram& tree) {
  std::vector<double> peak(tree.height.begin(), tree.height.end());
  for (Index step = 0; step < tree.steps(); ++step) {
    for (const int child : {tree.left[step], tree.right[step]}) {
      if (child > 0) peak[step] = std::max(peak[step], peak[child - 1]);
    }
  }
  return peak;
}

Cut cut(const Dendrogram& tree, Span<const int> made) {
  const Index n = tree.leaves();
  const Index nodes = n + tree.steps();
  // Each node first learns the top node of its group.
  Cut result{sequence(nodes), std::vector<Index>(nodes)};
  for (Index step = tree.steps() - 1; step >= 0; --step) {
    if (made[step] == 0) continue;
    for (const int child : {tree.left[step], tree.right[step]}) {
      result.group[tree.node(child)] = result.group[n + step];
      result.depth[tree.node(child)] = result.depth[n + step] + 1;
    }
  }
  std::vector<Index> number(nodes, kNone);
  for (Index node = 0; node < nodes; ++node) {
    Index& own = number[result.group[node]];
    if (own == kNone && node < n) own = result.groups++;
    result.group[node] = own;
  }
  return result;
}

}  // namespace hk
