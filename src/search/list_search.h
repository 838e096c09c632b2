// Merges proven from neighbour lists (after Loewenstein et al. 2008,
// doi:10.1093/bioinformatics/btn174).
//
// A cluster keeps a list of candidates and a radius, within which nothing else lies. Under a
// reducible linkage the radius stays valid as others merge, and a union inherits a list and a
// radius from its parts. A candidate whose distance is only a lower bound is measured when it
// matters. A list is exhausted once all on it have moved beyond the radius.
#pragma once

#include <vector>

#include "linkage/cluster_distance.h"
#include "linkage/linkage.h"
#include "search/neighbour_search.h"

namespace hk {

struct ListSettings {
  Linkage linkage;
  double margin = 0;  // an answer with a rival within this relative margin counts as unproven
  Offset budget = 0;  // it stops once `between` has done more work than this since a refill
};

class ListSearch : public NeighbourSearch {
 public:
  // `names` says what `between` calls each cluster. Merges are applied there too. All lists start
  // exhausted.
  ListSearch(ClusterDistance& between, const std::vector<Index>& names, ListSettings settings,
             Context& context);

  // Replaces the lists of the first of `near`, which are all the active clusters whose floor is
  // within `horizon`. `lists` give places in it, and distances or, if `only_bounds`, lower bounds.
  // Until the next refill, no cluster beyond the horizon is searched from.
  void refill(Span<const Index> near, const NeighbourLists& lists, bool only_bounds,
              double horizon = kInfinity);
  bool is_exhausted(Index cluster) const { return clusters_[cluster].exhausted; }
  double radius(Index cluster) const { return clusters_[cluster].radius; }
  // A lower bound on the distance to its nearest, now and from now on.
  double floor(Index cluster) const { return clusters_[cluster].floor; }

  Index size() const override { return count_of(names_); }
  double search_cost() const override { return 2000; }
  Neighbour nearest(Index cluster, int worker) override;
  void merge(Span<const Merge> merges) override;
  bool spent() override;

 private:
  // `distance` is exact if the two clusters still have `parts` between them, else a lower bound.
  struct Candidate {
    Index id;
    Index parts;
    double distance;
  };
  using List = std::vector<Candidate>;
  struct Cluster {
    List list;
    double radius = -kInfinity;
    double floor = -kInfinity;
    bool exhausted = true;
  };

  void rename(Index cluster, Index own_parts, std::vector<Index>& place_of);
  void join_lists(const Merge& merge, const Join& join, std::vector<Index>& place_of);

  ClusterDistance& between_;
  const std::vector<Index>& names_;
  ListSettings settings_;
  Context& context_;
  double horizon_ = kInfinity;
  Offset work_ = 0;
  double least_weight_ = 0;
  double total_weight_ = 0;
  std::vector<Cluster> clusters_;
  // A part is a cluster as it was at the start.
  std::vector<Index> current_;
  std::vector<Index> next_part_;
  std::vector<Index> parts_;
  std::vector<Join> joins_;
  std::vector<std::vector<Index>> place_of_;  // by worker: where a cluster is in the list at hand
};

}  // namespace hk
