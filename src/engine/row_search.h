// Nearest neighbours from as many whole rows of the distance matrix as fit in memory.
//
// It serves what sweeps cannot: centroid and median, and data on which one cluster takes in the
// others one by one, as is usual with many columns. The row of a union follows from the rows of its
// parts. A missing row is pooled from the members, along with the rows most likely to be wanted next.
#pragma once

#include <optional>
#include <vector>

#include "engine/rounds.h"
#include "linkage/partition.h"
#include "linkage/update.h"
#include "metric/points.h"

namespace hk {

// Only one thread may ask at a time; each answer uses all threads.
class RowSearch : public NeighbourSearch {
 public:
  // `clusters` names, in `partition`, the clusters to work on, and `nearest` is by cluster. `points`
  // gives squares if the linkage works on them, and is not scaled by weights.
  RowSearch(const Points& points, Partition& partition, const std::vector<Index>& clusters,
            const std::vector<Neighbour>& nearest, Linkage linkage, double memory, Context& context);

  Index size() const override { return count_of(clusters_); }
  double search_cost() const override { return size(); }
  Neighbour nearest(Index cluster, int worker) override;
  void merge(Span<const Merge> merges) override;

 private:
  struct Line {
    Index cluster = kNone;
    Index synced = 0;  // right for all clusters as they were after this many merges
    Offset used = 0;
  };

  double* values(Index line) const { return rows_.data() + Offset{line} * size(); }
  Index members(Index cluster) const { return partition_.size(clusters_[cluster]); }
  // A large cluster keeps its row, so that its members need never be measured again.
  bool pinned(Index cluster) const {
    return line_of_[cluster] != kNone && members(cluster) >= pin_size_;
  }
  double* row_of(Index cluster, Index spare);
  std::vector<Index> likely_next(Index wanted) const;
  void evict(Index spare);
  void note_bulk(Index cluster);
  void pack_columns();
  void fetch(const std::vector<Index>& batch);

  const Points& points_;
  Partition& partition_;
  const std::vector<Index>& clusters_;
  Updater update_;
  Context& context_;
  std::vector<Line> lines_;
  std::vector<Index> free_;
  Buffer<double> rows_;
  Index pin_size_;
  Index merges_ = 0;
  Offset uses_ = 0;
  Index last_asked_ = kNone;
  // By cluster.
  std::vector<Index> line_of_;
  std::vector<Index> changed_at_;
  std::vector<double> weight_;
  std::vector<double> mass_;
  std::vector<double> inner_;
  std::vector<double> gone_;  // 0, or NaN to hide a cluster that has been absorbed
  std::vector<double> hint_;  // its last known nearest distance
  // The members of all clusters that were not pinned when they were packed.
  std::vector<Index> column_objects_;
  std::optional<Points> columns_;
  Index packed_at_ = 0;
  std::vector<Index> cluster_of_;  // by object
  std::vector<double> distances_;
};

}  // namespace hk
