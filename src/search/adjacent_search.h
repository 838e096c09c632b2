// A cluster's nearest among those that it touches. Each cluster measures its neighbours once, as it
// is made. A newer neighbour has measured it in turn, so the generic driver may drive this.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "base/union_find.h"
#include "linkage/cluster_distance.h"
#include "linkage/linkage.h"
#include "search/neighbour_search.h"

namespace hk {

class AdjacentSearch : public NeighbourSearch {
 public:
  // With a reducible `updated` linkage, distances that are known are updated by its formula, so
  // that `between` reads each pair of members at most once. Throws for a distance that is not
  // finite.
  AdjacentSearch(Index n, Span<const Edge> edges, ClusterDistance& between,
                 std::optional<Linkage> updated, Context& context);

  // How many sets of objects do not touch one another.
  Index parts() const { return parts_; }
  Index find(Index object) { return sets_.find(object); }

  Index size() const override { return count_of(clusters_); }
  double search_cost() const override { return 30; }
  Neighbour nearest(Index cluster, int worker) override;
  void merge(Span<const Merge> merges) override;
  void expect(Index cluster) const override { __builtin_prefetch(&clusters_[cluster]); }

 private:
  struct Cluster {
    std::vector<Neighbour> touching;  // as they were when it was made
    Index made = 0;                   // after this many merges; INT32_MAX once it has been absorbed
  };

  static std::uint64_t key(Index a, Index b) {
    return static_cast<std::uint64_t>(std::min(a, b)) << 32 |
           static_cast<std::uint32_t>(std::max(a, b));
  }
  void merge_one(const Merge& merge);
  double measure(Index a, Index b, int worker);
  double take_distance(Index a, Index b);

  ClusterDistance& between_;
  std::optional<Linkage> updated_;
  Context& context_;
  UnionFind sets_;
  std::vector<Cluster> clusters_;
  std::unordered_map<std::uint64_t, double> known_;  // between all that touch, if they are updated
  std::vector<Index> others_;
  Index merges_ = 0;
  Index parts_;
};

}  // namespace hk
