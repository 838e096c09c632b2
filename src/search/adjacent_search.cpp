#include "search/adjacent_search.h"

#include <algorithm>
#include <cmath>

namespace hk {

AdjacentSearch::AdjacentSearch(Index n, Span<const Edge> edges, ClusterDistance& between,
                               std::optional<Linkage> updated, Context& context)
    : between_(between),
      updated_(updated),
      context_(context),
      sets_(n, context),
      clusters_(n),
      parts_(n) {
  std::vector<Index> degree(n);
  UnionFind joined(n, context);
  for (const auto& [a, b] : edges) {
    ++degree[a];
    ++degree[b];
    const Index first = joined.find(a);
    const Index second = joined.find(b);
    if (first == second) continue;
    joined.attach(std::max(first, second), std::min(first, second));
    --parts_;
  }
  context.parallel_each(n, 20, [&](Index i) { clusters_[i].touching.reserve(degree[i]); });
  for (const auto& [a, b] : edges) {
    if (a == b) continue;
    clusters_[a].touching.push_back({b});
    clusters_[b].touching.push_back({a});
  }
  context.parallel_ranges(
      n, 100 + 100.0 * count_of(edges) / n, [&](Index first, Index last, int worker) {
        for (Index i = first; i < last; ++i) {
          std::vector<Neighbour>& list = clusters_[i].touching;
          std::sort(list.begin(), list.end(), [](Neighbour x, Neighbour y) { return x.id < y.id; });
          list.erase(std::unique(list.begin(), list.end(),
                                 [](Neighbour x, Neighbour y) { return x.id == y.id; }),
                     list.end());
          for (Neighbour& other : list) other.distance = measure(i, other.id, worker);
        }
      });
  for (Index i = 0; updated_ && i < n; ++i) {
    for (const Neighbour& other : clusters_[i].touching) known_[key(i, other.id)] = other.distance;
    if (i % 1024 == 0) context.checkpoint();
  }
}

double AdjacentSearch::measure(Index a, Index b, int worker) {
  double distance = 0;
  between_.measure(a, {&b, 1}, kInfinity, &distance, worker);
  if (!std::isfinite(distance)) throw missing_distance(a, b);
  return distance;
}

double AdjacentSearch::take_distance(Index a, Index b) {
  const auto entry = known_.extract(key(a, b));
  if (entry) return entry.mapped();
  context_.checkpoint();
  return measure(a, b, 0);
}

Neighbour AdjacentSearch::nearest(Index cluster, int /*worker*/) {
  const Cluster& own = clusters_[cluster];
  Neighbour best;
  for (const Neighbour& other : own.touching) {
    if (best.loses_to(other.id, other.distance, cluster) && clusters_[other.id].made <= own.made)
      best = other;
  }
  return best;
}

void AdjacentSearch::merge(Span<const Merge> merges) {
  for (const Merge& merge : merges) merge_one(merge);
}

void AdjacentSearch::merge_one(const Merge& merge) {
  const Index a = merge.a;
  const Index b = merge.b;
  sets_.attach(b, a);
  others_.clear();
  for (const Index part : {a, b}) {
    for (const Neighbour& other : clusters_[part].touching) {
      if (const Index id = sets_.find(other.id); id != a) others_.push_back(id);
    }
  }
  std::sort(others_.begin(), others_.end());
  others_.erase(std::unique(others_.begin(), others_.end()), others_.end());
  clusters_[b] = {{}, INT32_MAX};
  clusters_[a].made = ++merges_;
  std::vector<Neighbour>& list = clusters_[a].touching;
  list.resize(others_.size());
  if (!updated_) {
    between_.merge(a, b, merge.height);
    for (Index i = 0; i < count_of(list); ++i) list[i] = {others_[i], measure(a, others_[i], 0)};
    return;
  }
  const Join join{between_.weight(a), between_.weight(b), merge.height};
  known_.erase(key(a, b));
  with_reducible_rule(*updated_, [&](auto rule) {
    for (Index i = 0; i < count_of(list); ++i) {
      const Index other = others_[i];
      const double from_a = take_distance(a, other);
      const double from_b = take_distance(b, other);
      list[i] = {other, rule.update(from_a, from_b, between_.weight(other), join)};
      known_[key(a, other)] = list[i].distance;
    }
  });
  between_.merge(a, b, merge.height);
}

}  // namespace hk
