#include "search/list_search.h"

#include <algorithm>

namespace hk {
namespace {

class ListSearch : public NeighbourSearch {
 public:
  ListSearch(const NeighbourLists& lists, ClusterDistance& between,
             const std::vector<Index>& clusters, ListSettings settings, Context& context)
      : lists_(lists),
        between_(between),
        clusters_(clusters),
        settings_(settings),
        context_(context),
        current_(sequence(size())),
        next_part_(size(), kNone),
        parts_(size(), 1),
        candidates_(size()),
        radii_(size()),
        place_of_(context.threads()) {
    for (const Index cluster : clusters) {
      least_weight_ = std::min(least_weight_, between.weight(cluster));
      total_weight_ += between.weight(cluster);
    }
    context.parallel_each(size(), 50.0 + 3 * lists.length(), [&](Index cluster) {
      radii_[cluster] = lists.radius(cluster);
      candidates_[cluster].reserve(lists.length());
      for (const Neighbour& other : lists.of(cluster)) {
        if (other.id == kNone) break;
        candidates_[cluster].push_back({other.id, settings.only_bounds ? 0 : 2, other.distance});
      }
    });
  }

  Index size() const override { return count_of(clusters_); }
  double search_cost() const override { return 2000; }

  Neighbour nearest(Index cluster, int worker) override {
    std::vector<Candidate>& list = candidates_[cluster];
    rename(cluster, place_of_[worker]);
    const double radius = radii_[cluster];
    const Index own = parts_[cluster];
    Neighbour best;
    double second = radius;
    const auto note = [&](const Candidate& other) {
      if (other.distance > radius) return;
      second = std::min(second, std::max(best.distance, other.distance));
      if (best.loses_to(other.id, other.distance, cluster)) best = {other.id, other.distance};
    };
    auto open = std::partition(list.begin(), list.end(),
                               [](const Candidate& other) { return other.parts != 0; });
    std::for_each(list.begin(), open, note);
    // The most promising bounds are measured first, since they may rule out the rest.
    constexpr Offset kAtOnce = 6;
    for (auto end = list.end();;) {
      const double reach = best.distance * (1 + settings_.margin);
      end = std::partition(open, end, [=](const Candidate& x) { return x.distance <= reach; });
      const Offset count = std::min<Offset>(kAtOnce, end - open);
      if (count == 0) return within(second, best.distance, settings_.margin) ? Neighbour() : best;
      std::nth_element(open, open + (count - 1), end, [](const Candidate& x, const Candidate& y) {
        return std::pair(x.distance, x.id) < std::pair(y.distance, y.id);
      });
      Index others[kAtOnce];
      double found[kAtOnce];
      for (Offset i = 0; i < count; ++i) others[i] = clusters_[open[i].id];
      between_.measure(clusters_[cluster], {others, count}, found, worker);
      for (Offset i = 0; i < count; ++i, ++open) {
        *open = {open->id, own + parts_[open->id], found[i]};
        note(*open);
      }
    }
  }

  void merge(Span<const Merge> merges) override {
    context_.parallel_each(count_of(merges), 300.0 + 8 * lists_.length(),
                           [&](Index i) { merge_one(merges[i]); });
  }

  bool spent() override {
    settings_.budget -= between_.take_work();
    return settings_.budget < 0;
  }

 private:
  // `distance` is exact if the two clusters still have `parts` between them, else a lower bound.
  struct Candidate {
    Index id;
    Index parts;
    double distance;
  };

  // Leaves one entry for each active cluster that may lie within the radius, with `parts` at 0
  // if it is a bound. Of the parts of a cluster the nearest is kept, since it bounds their union.
  void rename(Index cluster, std::vector<Index>& place_of) {
    std::vector<Candidate>& list = candidates_[cluster];
    place_of.resize(size());
    Index kept = 0;
    for (Candidate other : list) {
      other.id = current_[other.id];
      if (other.id == cluster || other.distance > radii_[cluster]) continue;
      if (other.parts != parts_[cluster] + parts_[other.id]) other.parts = 0;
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

  void merge_one(const Merge& merge) {
    const Index a = clusters_[merge.a];
    const Index b = clusters_[merge.b];
    const Join join{between_.weight(a), between_.weight(b), merge.height};
    const double radius_a = radii_[merge.a];
    const double radius_b = radii_[merge.b];
    // Every update grows with both distances and is monotone in the third cluster's weight.
    radii_[merge.a] = with_reducible_rule(settings_.linkage, [&](auto rule) {
      return std::min(rule.update(radius_a, radius_b, least_weight_, join),
                      rule.update(radius_a, radius_b, total_weight_, join));
    });
    std::vector<Candidate>& list = candidates_[merge.a];
    list.reserve(list.size() + candidates_[merge.b].size());
    for (Candidate& other : list) other = {other.id, 0, std::min(other.distance, radius_b)};
    for (const Candidate& other : std::exchange(candidates_[merge.b], {})) {
      list.push_back({other.id, 0, std::min(other.distance, radius_a)});
    }
    between_.merge(a, b, merge.height);
    parts_[merge.a] += parts_[merge.b];
    Index last = merge.b;
    for (Index part = merge.b; part != kNone; part = next_part_[part])
      current_[last = part] = merge.a;
    next_part_[last] = std::exchange(next_part_[merge.a], merge.b);
  }

  const NeighbourLists& lists_;
  ClusterDistance& between_;
  const std::vector<Index>& clusters_;
  ListSettings settings_;
  Context& context_;
  double least_weight_ = kInfinity;
  double total_weight_ = 0;
  // A part is a cluster as it was at the neighbour pass.
  std::vector<Index> current_;
  std::vector<Index> next_part_;
  std::vector<Index> parts_;
  std::vector<std::vector<Candidate>> candidates_;
  std::vector<double> radii_;
  std::vector<std::vector<Index>> place_of_;  // by worker: where a cluster is in the list at hand
};

}  // namespace

std::unique_ptr<NeighbourSearch> list_search(const NeighbourLists& lists, ClusterDistance& between,
                                             const std::vector<Index>& clusters,
                                             ListSettings settings, Context& context) {
  return std::make_unique<ListSearch>(lists, between, clusters, settings, context);
}

}  // namespace hk
