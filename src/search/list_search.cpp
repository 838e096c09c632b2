#include "search/list_search.h"

#include <algorithm>

namespace hk {

ListSearch::ListSearch(ClusterDistance& between, const std::vector<Index>& names,
                       ListSettings settings, Context& context)
    : between_(between),
      names_(names),
      settings_(settings),
      context_(context),
      clusters_(names.size()),
      current_(sequence(count_of(names))),
      next_part_(names.size(), kNone),
      parts_(names.size(), 1),
      place_of_(context.threads(), std::vector<Index>(names.size())) {
  for (const Index name : names) total_weight_ += between.weight(name);
}

void ListSearch::refill(Span<const Index> near, const NeighbourLists& lists, bool only_bounds,
                        double horizon) {
  horizon_ = horizon;
  work_ = 0;
  least_weight_ = kInfinity;
  for (Index cluster = 0; cluster < size(); ++cluster) {
    if (current_[cluster] != cluster) continue;
    least_weight_ = std::min(least_weight_, between_.weight(names_[cluster]));
  }
  context_.parallel_each(lists.size(), 50.0 + 3 * lists.length(), [&](Index place) {
    const Index own = near[place];
    const bool lists_all = lists.length() + 1 == near.size();
    Cluster fresh{
        {}, lists_all ? horizon : std::min(horizon, lists.radius(place)), floor(own), false};
    fresh.list.reserve(lists.length());
    for (const Neighbour& other : lists.of(place)) {
      if (other.id == kNone) break;
      const Index id = near[other.id];
      fresh.list.push_back({id, only_bounds ? 0 : parts_[own] + parts_[id], other.distance});
    }
    clusters_[own] = std::move(fresh);
  });
}

Neighbour ListSearch::nearest(Index cluster, int worker) {
  Cluster& own = clusters_[cluster];
  if (own.exhausted || own.floor > horizon_) return {};
  rename(cluster, parts_[cluster], place_of_[worker]);
  List& list = own.list;
  Neighbour best;
  double second = own.radius;
  const auto note = [&](const Candidate& other) {
    if (other.distance > own.radius) return;
    second = std::min(second, std::max(best.distance, other.distance));
    if (best.loses_to(other.id, other.distance, cluster)) best = {other.id, other.distance};
  };
  auto open = std::partition(list.begin(), list.end(),
                             [](const Candidate& other) { return other.parts != 0; });
  std::for_each(list.begin(), open, note);
  // The most promising bounds are measured first, since they may rule out the rest.
  constexpr Offset kMostAtOnce = 8;
  auto end = list.end();
  for (Offset at_once = 1;; at_once = std::min(2 * at_once, kMostAtOnce)) {
    const double reach = best.distance * (1 + settings_.margin);
    end = std::partition(open, end, [=](const Candidate& x) { return x.distance <= reach; });
    const Offset count = std::min<Offset>(at_once, end - open);
    if (count == 0) break;
    std::nth_element(open, open + (count - 1), end, [](const Candidate& x, const Candidate& y) {
      return std::pair(x.distance, x.id) < std::pair(y.distance, y.id);
    });
    Index others[kMostAtOnce];
    double found[kMostAtOnce];
    for (Offset i = 0; i < count; ++i) others[i] = names_[open[i].id];
    between_.measure(names_[cluster], {others, count}, own.radius, found, worker);
    for (Offset i = 0; i < count; ++i, ++open) {
      *open = {open->id, parts_[cluster] + parts_[open->id], found[i]};
      note(*open);
    }
  }
  own.floor = std::max(own.floor, std::min(best.distance, own.radius));
  if (within(second, best.distance, settings_.margin)) best = {};
  own.exhausted = best.id == kNone;
  return best;
}

// Leaves one entry for each active cluster that may lie within the radius, with `parts` at 0 if it
// is a bound. Of the parts of a cluster the nearest is kept, since it bounds their union.
void ListSearch::rename(Index cluster, Index own_parts, std::vector<Index>& place_of) {
  List& list = clusters_[cluster].list;
  const double radius = clusters_[cluster].radius;
  const Index own = current_[cluster];
  Index kept = 0;
  for (Candidate other : list) {
    other.id = current_[other.id];
    if (other.id == own || other.distance > radius) continue;
    if (other.parts != own_parts + parts_[other.id]) other.parts = 0;
    Index& place = place_of[other.id];
    if (place < kept && list[place].id == other.id) {
      list[place].distance = std::min(list[place].distance, other.distance);
    } else {
      place = kept++;
      list[place] = other;
    }
  }
  list.resize(kept);
}

// Every update grows with both distances, so it turns two lower bounds into one.
void ListSearch::join_lists(const Merge& merge, const Join& join, std::vector<Index>& place_of) {
  const Index parts = parts_[merge.a];
  rename(merge.b, parts_[merge.b], place_of);
  rename(merge.a, parts - parts_[merge.b], place_of);
  const Cluster a = std::exchange(clusters_[merge.a], {});
  const Cluster b = std::exchange(clusters_[merge.b], {});
  Cluster& both = clusters_[merge.a];
  both.floor = join.c;
  both.exhausted = false;
  both.list.reserve(a.list.size() + b.list.size());
  with_reducible_rule(settings_.linkage, [&](auto rule) {
    // It is also monotone in the third cluster's weight.
    both.radius = std::min(rule.update(a.radius, b.radius, least_weight_, join),
                           rule.update(a.radius, b.radius, total_weight_, join));
    const auto add = [&](Index id, const Candidate& from_a, const Candidate& from_b) {
      const double weight = between_.weight(names_[id]);
      const bool exact = from_a.parts != 0 && from_b.parts != 0;
      both.list.push_back({id, exact ? parts + parts_[id] : 0,
                           rule.update(from_a.distance, from_b.distance, weight, join)});
    };
    for (const Candidate& other : b.list) {
      Index& place = place_of[other.id];
      const bool shared = place < count_of(a.list) && a.list[place].id == other.id;
      add(other.id, shared ? a.list[place] : Candidate{kNone, 0, a.radius}, other);
      place = size();
    }
    for (const Candidate& other : a.list) {
      if (place_of[other.id] != size()) add(other.id, other, {kNone, 0, b.radius});
    }
  });
}

void ListSearch::merge(Span<const Merge> merges) {
  joins_.resize(merges.size());
  context_.parallel_each(count_of(merges), 300, [&](Index i) {
    const Merge& merge = merges[i];
    const Index a = names_[merge.a];
    const Index b = names_[merge.b];
    joins_[i] = {between_.weight(a), between_.weight(b), merge.height};
    between_.merge(a, b, merge.height);
    parts_[merge.a] += parts_[merge.b];
    Index last = merge.b;
    for (Index part = merge.b; part != kNone; part = next_part_[part]) {
      current_[last = part] = merge.a;
    }
    next_part_[last] = std::exchange(next_part_[merge.a], merge.b);
  });
  // Only now does every candidate have its new name and weight.
  context_.parallel_ranges(count_of(merges), 1000, [&](Index first, Index last, int worker) {
    for (Index i = first; i < last; ++i) join_lists(merges[i], joins_[i], place_of_[worker]);
  });
}

bool ListSearch::spent() {
  work_ += between_.take_work();
  return work_ > settings_.budget;
}

}  // namespace hk
