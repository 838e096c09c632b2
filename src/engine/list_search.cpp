#include "engine/list_search.h"

#include <algorithm>

namespace hk {

ListSearch::ListSearch(const Shortlists& lists, const PairSource& source, Partition& partition,
                       const std::vector<Index>& clusters, Linkage linkage, double margin,
                       Offset budget, Context& context)
    : partition_(partition),
      clusters_(clusters),
      linkage_(linkage),
      margin_(margin),
      budget_(budget),
      current_(lists.size()),
      candidates_(lists.size()),
      floors_(lists.size()),
      gauges_(context.threads(), Gauge(source, partition, linkage, context)) {
  for (Index cluster = 0; cluster < lists.size(); ++cluster) {
    floors_[cluster] = lists.floor(cluster);
    candidates_[cluster].reserve(lists.length());
    for (const Neighbour& other : lists.of(cluster)) {
      if (other.id == kNone) break;
      candidates_[cluster].push_back(
          {other.id, members(cluster) + members(other.id), other.distance});
    }
    least_weight_ = std::min(least_weight_, partition.weight(clusters[cluster]));
    total_weight_ += partition.weight(clusters[cluster]);
  }
}

Neighbour ListSearch::nearest(Index cluster, int worker) {
  std::vector<Candidate>& list = candidates_[cluster];
  const Index own = members(cluster);
  const auto exact = [&](const Candidate& other) {
    return other.members == own + members(other.id);
  };
  bool renamed = false;
  for (Candidate& other : list) {
    other.id = current_.peek(other.id);
    renamed = renamed || !exact(other);
  }
  if (renamed) {
    // Of the parts of a cluster the nearest is kept, since it bounds their union.
    std::sort(list.begin(), list.end(), [](const Candidate& x, const Candidate& y) {
      return std::pair(x.id, x.distance) < std::pair(y.id, y.distance);
    });
    const auto same = [](const Candidate& x, const Candidate& y) { return x.id == y.id; };
    list.erase(std::unique(list.begin(), list.end(), same), list.end());
  }
  const double floor = floors_[cluster];
  for (;;) {
    // The floor already speaks for anything beyond it.
    const auto needless = [&](const Candidate& x) { return x.id == cluster || x.distance > floor; };
    list.erase(std::remove_if(list.begin(), list.end(), needless), list.end());
    Neighbour best;
    double second = floor;
    for (const Candidate& other : list) {
      if (!exact(other)) continue;
      second = std::min(second, std::max(best.distance, other.distance));
      if (best.loses_to(other.id, other.distance, cluster)) best = {other.id, other.distance};
    }
    const double reach = best.distance * (1 + margin_);
    // The most promising stale candidates are measured first, since they may rule out the rest.
    constexpr Offset kAtOnce = 6;
    const auto doubtful = std::partition(list.begin(), list.end(), [&](const Candidate& other) {
      return other.distance <= reach && !exact(other);
    });
    const Offset count = std::min<Offset>(kAtOnce, doubtful - list.begin());
    if (count == 0) return within(second, best.distance, margin_) ? Neighbour() : best;
    std::nth_element(list.begin(), list.begin() + (count - 1), doubtful,
                     [](const Candidate& x, const Candidate& y) {
                       return std::pair(x.distance, x.id) < std::pair(y.distance, y.id);
                     });
    Index others[kAtOnce];
    for (Offset i = 0; i < count; ++i) others[i] = clusters_[list[i].id];
    const Span<const double> found = gauges_[worker].measure(clusters_[cluster], {others, count});
    for (Offset i = 0; i < count; ++i) list[i] = {list[i].id, own + members(list[i].id), found[i]};
  }
}

void ListSearch::merge(Span<const Merge> merges) {
  for (const Merge& merge : merges) {
    const Index a = clusters_[merge.a];
    const Index b = clusters_[merge.b];
    const Join join{partition_.weight(a), partition_.weight(b), merge.height};
    const double floor_a = floors_[merge.a];
    const double floor_b = floors_[merge.b];
    // Every update grows with both distances and is monotone in the third cluster's weight.
    floors_[merge.a] = with_reducible_rule(linkage_, [&](auto rule) {
      return std::min(rule.update(floor_a, floor_b, least_weight_, join),
                      rule.update(floor_a, floor_b, total_weight_, join));
    });
    std::vector<Candidate>& list = candidates_[merge.a];
    for (Candidate& other : list) other = {other.id, 0, std::min(other.distance, floor_b)};
    for (const Candidate& other : std::exchange(candidates_[merge.b], {})) {
      list.push_back({other.id, 0, std::min(other.distance, floor_a)});
    }
    partition_.merge(a, b, merge.height);
    current_.attach(merge.b, merge.a);
  }
}

bool ListSearch::spent() {
  for (Gauge& gauge : gauges_) budget_ -= gauge.take_work();
  return budget_ < 0;
}

}  // namespace hk
