// Distances between clusters, pooled from the distances between their members.
// Everything here reads each pair of members once.
#pragma once

#include <vector>

#include "linkage/partition.h"
#include "metric/pair_source.h"

namespace hk {

// Measures one cluster against a few others. It keeps its buffers, so each thread needs its own.
class alignas(kCacheLine) Gauge {
 public:
  Gauge(const PairSource& source, const Partition& partition, Linkage linkage, Context& context)
      : source_(source), partition_(partition), linkage_(linkage), context_(context) {}

  // The result lasts until the next call.
  Span<const double> measure(Index cluster, Span<const Index> others);
  // How many pairs of members have been read since the last time this was asked.
  Offset take_work() { return std::exchange(work_, 0); }

 private:
  const PairSource& source_;
  const Partition& partition_;
  Linkage linkage_;
  Context& context_;
  Groups own_;
  Groups others_;
  std::vector<double> distances_;
  std::vector<double> results_;
  Offset work_ = 0;
};

// The distances between groups, computed as they are asked for.
class Pooled : public TileSource {
 public:
  // `members` is a source whose objects are in the order of groups.members. Both must outlive this.
  Pooled(const PairSource& members, const Groups& groups, Linkage linkage, Context& context);

  Index size() const override { return groups_.size(); }
  double pair_cost() const override;
  Index band_end(Index first) const override;
  void tile(Span<const Index> rows, Index begin, Index end, Tile& tile) const override;

 private:
  const PairSource& members_;
  const Groups& groups_;
  std::vector<Index> group_of_;
  Linkage linkage_;
  Context& context_;
};

}  // namespace hk
