// Merges mutual nearest neighbours, for a reducible linkage and any way of finding neighbours.
//
// While it pays, each round searches on all threads and merges every mutual pair at once. When
// rounds stall, as on steadily widening gaps, it follows chains of nearest neighbours instead
// (Murtagh 1983), which costs a few searches a merge on any input.
#pragma once

#include "base/context.h"
#include "tree/merges.h"

namespace hk {

struct Neighbour {
  Index id = kNone;
  double distance = kInfinity;

  // The tie rule of every engine but replay: by distance, then by id xor the asker's. The second
  // key is the same from both ends, so a mutual pair always exists, and on a grid there are many.
  bool loses_to(Index other, double other_distance, Index asker) const {
    if (__builtin_expect(other_distance != distance, 1)) return other_distance < distance;
    return static_cast<std::uint32_t>(other ^ asker) < static_cast<std::uint32_t>(id ^ asker);
  }
};

class NeighbourSearch {
 public:
  virtual ~NeighbourSearch() = default;

  // Clusters are numbered below this. All are alive at the start.
  virtual Index size() const = 0;
  // Rough nanoseconds for one search.
  virtual double search_cost() const = 0;
  // kNone if the nearest cannot be proven. Threads ask about distinct clusters.
  virtual Neighbour nearest(Index cluster, int worker) = 0;
  // In each merge `a` absorbs `b`. No cluster appears twice.
  virtual void merge(Span<const Merge> merges) = 0;
  // A hint that `cluster` will soon be searched from or merged.
  virtual void expect(Index /*cluster*/) const {}
  // Whether threads may ask at once.
  virtual bool concurrent() const { return true; }
  // Whether to stop early because searches have grown dearer than another method.
  virtual bool spent() { return false; }
};

// Merges until at most `goal` clusters are left, or no pair can be proven mutual. The merges are
// not in order of height.
Merges merge_in_rounds(NeighbourSearch& search, Index goal, Context& context);

// The same in stages. `known` is empty, or holds the nearest of each cluster or else kNone. On
// return it holds what is still known. If clusters are renumbered between stages, what is known may
// break the tie rule; that can slow rounds down, and chains then settle the ties.
Merges merge_in_rounds(NeighbourSearch& search, Index goal, Array<Neighbour>& known,
                       Context& context);

}  // namespace hk
