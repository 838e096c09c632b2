// Nearest neighbours from a scan of all centres, for merge_generic(). The scan gives lower bounds,
// and only the clusters that those cannot rule out are measured.
#pragma once

#include <optional>
#include <vector>

#include "linkage/centres.h"
#include "search/neighbour_search.h"

namespace hk {

class ScanSearch : public NeighbourSearch {
 public:
  // `clusters` names, in `centres`, the clusters to work on; merges are applied there too. `lists`
  // are theirs, and hold lower bounds.
  ScanSearch(Centres& centres, const std::vector<Index>& clusters, const NeighbourLists& lists,
             Context& context);

  Index size() const override { return count_of(clusters_); }
  double search_cost() const override { return 200; }
  Neighbour nearest(Index cluster, int worker) override;
  void merge(Span<const Merge> merges) override;

 private:
  enum class State : char { kListed, kPastList, kMerged, kGone };

  void pack();
  void offer(Neighbour& best, Index cluster, Index other) const;
  Neighbour from_list(Index cluster);
  void scan_part(Neighbour& best, Index cluster, Index begin, Index end) const;
  Neighbour scan(Index cluster);

  Centres& centres_;
  const std::vector<Index>& clusters_;
  const NeighbourLists& lists_;
  Context& context_;
  std::vector<State> state_;
  std::vector<Index> point_of_;
  Index active_;
  // By point of the lower bounds.
  std::optional<LowerBounds> lower_bounds_;
  std::vector<Index> cluster_at_;
  std::vector<double> ward_weights_;
};

}  // namespace hk
