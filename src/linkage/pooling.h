// Distances between clusters, pooled from the distances between their members.
// Everything here reads each pair of members once. The linkage must be reducible.
#pragma once

#include <memory>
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

// The distances between groups, for any source. A computed source is read only as they are asked
// for.
std::unique_ptr<TileSource> pool(const PairSource& source, Groups groups, Linkage linkage,
                                 Context& context);

}  // namespace hk
