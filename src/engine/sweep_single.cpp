#include "engine/sweep_single.h"

#include <algorithm>

#include "base/union_find.h"
#include "engine/boruvka.h"

namespace hk {
namespace {

constexpr Index kFirstLength = 8;
constexpr Index kLongest = 128;

// The two members that make an edge between groups. They matter, because a group may hold a longer
// edge than this one, and then it joins only part of the group.
Merge find_ends(const PairSource& source, Span<const Index> xs, Span<const Index> ys, double length,
                Context& context) {
  constexpr Offset kSide = 256;
  std::vector<double> values(std::min(kSide, xs.size()) * std::min(kSide, ys.size()));
  Merge best{kNone, kNone, kInfinity};
  for (Offset x = 0; x < xs.size(); x += kSide) {
    for (Offset y = 0; y < ys.size(); y += kSide) {
      const Span<const Index> rows = xs.slice(x, std::min(x + kSide, xs.size()));
      const Span<const Index> columns = ys.slice(y, std::min(y + kSide, ys.size()));
      source.block(rows, columns, values.data());
      const double* first = values.data();
      const Offset k = std::min_element(first, first + rows.size() * columns.size()) - first;
      if (values[k] < best.height)
        best = {rows[k / columns.size()], columns[k % columns.size()], values[k]};
      if (best.height <= length) return best;
      context.checkpoint();
    }
  }
  return best;
}

}  // namespace

Merges sweep_spanning_tree(const PairSource& source, const Sweeper& sweeper, Context& context) {
  const Index n = source.size();
  Merges edges = span(sweeper(nullptr, std::min(n - 1, kFirstLength)), nullptr, context);
  Partition partition(Linkage::kSingle, std::vector<double>(n, 1));
  UnionFind components(n);
  for (Index done = 0; done < count_of(edges) && count_of(edges) < n - 1;) {
    for (; done < count_of(edges); ++done) {
      const Index a = components.find(edges[done].a);
      const Index b = components.find(edges[done].b);
      components.attach(std::max(a, b), std::min(a, b));
      partition.merge(std::min(a, b), std::max(a, b), edges[done].height);
    }
    Groups groups = partition.groups(partition.clusters_by_size());
    // In order, the members of a group are read in step with the rows of a stored source.
    for (Index g = 0; g < groups.size(); ++g) {
      std::sort(groups.members.begin() + groups.start[g],
                groups.members.begin() + groups.start[g + 1]);
    }
    const Index length =
        std::min(groups.size() - 1, std::min(kLongest, kFirstLength * (n / groups.size())));
    Merges more = span(sweeper(&groups, length), nullptr, context);
    context.parallel_for(count_of(more), 1.0 * n * n, [&](Index i, int) {
      more[i] =
          find_ends(source, groups.of(more[i].a), groups.of(more[i].b), more[i].height, context);
    });
    edges.insert(edges.end(), more.begin(), more.end());
  }
  return edges;
}

}  // namespace hk
