// Nearest neighbours proven from the shortlists of one sweep (after Loewenstein et al. 2008).
//
// A cluster keeps a list of candidates and a floor under its distance to everything else. Under a
// reducible linkage the floor stays valid as others merge, and a union inherits one from its parts.
// Distances that a merge has made stale are pooled afresh from the members.
#pragma once

#include <vector>

#include "base/union_find.h"
#include "engine/shortlists.h"
#include "linkage/pooling.h"

namespace hk {

class ListSearch : public NeighbourSearch {
 public:
  // `clusters` names, in `partition`, the cluster that each list belongs to; merges are applied to
  // the partition too. An answer with a rival within the relative `margin` counts as unproven. The
  // search is spent once it has read `budget` pairs of members.
  ListSearch(const Shortlists& lists, const PairSource& source, Partition& partition,
             const std::vector<Index>& clusters, Linkage linkage, double margin, Offset budget,
             Context& context);

  Index size() const override { return count_of(clusters_); }
  double search_cost() const override { return 2000; }
  Neighbour nearest(Index cluster, int worker) override;
  void merge(Span<const Merge> merges) override;
  bool spent() override;

 private:
  // `distance` is exact if the pair had `members` between them, else a lower bound.
  struct Candidate {
    Index id;
    Index members;
    double distance;
  };

  Index members(Index cluster) const { return partition_.size(clusters_[cluster]); }

  Partition& partition_;
  const std::vector<Index>& clusters_;
  Linkage linkage_;
  double margin_;
  Offset budget_;
  double least_weight_ = kInfinity;
  double total_weight_ = 0;
  UnionFind current_;
  std::vector<std::vector<Candidate>> candidates_;
  std::vector<double> floors_;
  std::vector<Gauge> gauges_;
};

}  // namespace hk
