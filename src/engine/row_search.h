// Nearest neighbours from as many whole rows of the distance matrix as fit in memory.
//
// It serves what sweeps cannot: centroid and median, and data on which one cluster takes in the
// others one by one, as is usual with many columns. The row of a union follows from the rows of its
// parts. A missing row is pooled from the members, along with the rows most likely to be wanted
// next.
#pragma once

#include <optional>
#include <vector>

#include "engine/shortlists.h"
#include "linkage/partition.h"
#include "linkage/update.h"
#include "metric/points.h"

namespace hk {

class RowSearch : public NeighbourSearch {
 public:
  // `clusters` names, in `partition`, the clusters to work on, and `lists`, which only
  // merge_in_order() can use, are theirs or null. `points`
  // gives squares if the linkage works on them, and is not scaled by weights.
  RowSearch(const Points& points, Partition& partition, const std::vector<Index>& clusters,
            const Shortlists* lists, Linkage linkage, double memory, Context& context);

  Index size() const override { return count_of(clusters_); }
  double search_cost() const override { return size(); }
  bool concurrent() const override { return false; }
  Neighbour nearest(Index cluster, int worker) override;
  void merge(Span<const Merge> merges) override;

 private:
  struct Line {
    Index cluster = kNone;
    Index synced = 0;  // right for all clusters as they were after this many merges
    Offset used = 0;
    bool guessed = false;  // fetched before it was wanted, and not wanted yet
  };

  double* values(Index line) const { return rows_.data() + Offset{line} * size(); }
  Index members(Index cluster) const { return partition_.size(clusters_[cluster]); }
  // A large cluster keeps its row, so that its members need never be measured again.
  bool pinned(Index cluster) const {
    return line_of_[cluster] != kNone && members(cluster) >= pin_size_;
  }
  double* row_of(Index cluster, Index spare);
  std::vector<Index> likely_next(Index wanted, std::size_t room) const;
  void evict(Index spare);
  void note_bulk(Index cluster);
  void freshen_columns();
  void measure(Span<const Index> objects);
  double* measured(Index object) { return &distances_[object * stride_]; }
  void renew(Index point);
  Neighbour nearest_point(Index point);
  void fetch(const std::vector<Index>& batch);

  const Points& points_;
  Partition& partition_;
  const std::vector<Index>& clusters_;
  const Shortlists* lists_;
  Updater update_;
  Context& context_;
  std::vector<Line> lines_;
  std::vector<Index> free_;
  Buffer<double> rows_;
  Index pin_size_;
  Index merges_ = 0;
  Offset uses_ = 0;
  Index good_guesses_ = 0;  // since the last fetch
  Index last_asked_ = kNone;
  // By cluster.
  std::vector<Index> line_of_;
  std::vector<Index> changed_at_;
  std::vector<double> weight_;
  std::vector<double> mass_;
  std::vector<double> inner_;
  std::vector<double> gone_;  // 0, or NaN to hide a cluster that has been absorbed
  // For points whose shortlists have run out.
  std::vector<char> floor_given_;
  std::vector<Neighbour> renewed_;
  std::vector<Index> by_floor_;
  // The members of all clusters that were not pinned when they were packed.
  std::vector<Index> column_objects_;
  std::optional<Points> columns_;
  Index packed_at_ = 0;
  std::vector<Index> cluster_of_;  // by object
  std::vector<double> distances_;
  Offset stride_ = 0;
};

}  // namespace hk
