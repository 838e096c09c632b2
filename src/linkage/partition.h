// Clusters of objects as they merge, with what pooling a linkage needs to know of each.
#pragma once

#include <algorithm>
#include <vector>

#include "linkage/linkage.h"

namespace hk {

// The members of some clusters, laid end to end.
struct Groups {
  std::vector<Index> members;
  std::vector<Index> start{0};     // of each group in `members`, and then the end
  std::vector<double> mass;        // of each entry of `members`
  std::vector<double> total_mass;  // of each group
  std::vector<double> inner;

  Index size() const { return count_of(inner); }
  Bulk bulk(Index group) const { return {total_mass[group], inner[group]}; }
  Span<const Index> of(Index group) const {
    return Span<const Index>(members).slice(start[group], start[group + 1]);
  }
  void clear() {
    members.clear();
    start.resize(1);
    mass.clear();
    total_mass.clear();
    inner.clear();
  }
};

// A cluster is named by its first member. Merges of distinct clusters may run at once.
class Partition {
 public:
  Partition(Linkage linkage, const std::vector<double>& weights)
      : linkage_(linkage),
        halving_(is_halving(linkage)),
        member_(weights.size()),
        cluster_(weights.size()) {
    for (Index i = 0; i < objects(); ++i) {
      member_[i] = {halving_ ? 1 : weights[i], kNone};
      cluster_[i] = {weights[i], 0, i, 1};
    }
  }

  Index objects() const { return count_of(member_); }
  // 0 once the cluster has been absorbed.
  Index size(Index cluster) const { return cluster_[cluster].size; }
  double weight(Index cluster) const { return cluster_[cluster].weight; }
  Bulk bulk(Index cluster) const {
    return {halving_ ? 1 : weight(cluster), cluster_[cluster].inner};
  }
  double mass(Index member) const { return member_[member].mass; }
  // The member after this one in its cluster, or kNone.
  Index next(Index member) const { return member_[member].next; }

  void merge(Index keep, Index gone, double height) {
    Cluster& kept = cluster_[keep];
    Cluster& absorbed = cluster_[gone];
    member_[kept.last].next = gone;
    const double inner =
        is_reducible(linkage_)
            ? kept.inner + absorbed.inner + height
            : union_variance(kept.inner, absorbed.inner, height,
                             share_of_second(linkage_, kept.weight, absorbed.weight));
    kept = {kept.weight + absorbed.weight, inner, absorbed.last,
            kept.size + std::exchange(absorbed.size, 0)};
    for (Index i = keep; halving_ && i != kNone; i = next(i)) member_[i].mass /= 2;
  }

  std::vector<Index> clusters() const {
    std::vector<Index> result;
    for (Index i = 0; i < objects(); ++i) {
      if (size(i) > 0) result.push_back(i);
    }
    return result;
  }

  // Pooling reads no pair inside a cluster, and with the largest last that saves the most.
  std::vector<Index> clusters_by_size() const {
    std::vector<Index> result = clusters();
    std::stable_sort(result.begin(), result.end(),
                     [&](Index a, Index b) { return size(a) < size(b); });
    return result;
  }

  std::vector<double> weights(const std::vector<Index>& clusters) const {
    std::vector<double> result;
    result.reserve(clusters.size());
    for (const Index cluster : clusters) result.push_back(weight(cluster));
    return result;
  }

  void append_to(Groups& groups, Index cluster) const {
    for (Index i = cluster; i != kNone; i = next(i)) {
      groups.members.push_back(i);
      groups.mass.push_back(member_[i].mass);
    }
    groups.start.push_back(count_of(groups.members));
    groups.total_mass.push_back(bulk(cluster).mass);
    groups.inner.push_back(cluster_[cluster].inner);
  }

  Groups groups(Span<const Index> clusters) const {
    Groups result;
    for (const Index cluster : clusters) append_to(result, cluster);
    return result;
  }

 private:
  struct Member {
    double mass;
    Index next;
  };
  struct Cluster {
    double weight;
    double inner;
    Index last;
    Index size;
  };

  Linkage linkage_;
  bool halving_;
  std::vector<Member> member_;
  std::vector<Cluster> cluster_;
};

}  // namespace hk
