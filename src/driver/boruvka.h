// Single linkage as a minimum spanning tree: in each round every component takes its shortest edge
// to another (Boruvka 1926). Edges come from neighbour lists and, once those run out, from a
// search.
#pragma once

#include <functional>
#include <vector>

#include "index/neighbour_lists.h"

namespace hk {

// Finds the nearest object in another component.
class ForeignSearch {
 public:
  virtual ~ForeignSearch() = default;
  virtual void set_components(Span<const Index> component_of) = 0;
  // kNone if there is none nearer than `limit`. Threads may ask at once.
  virtual Neighbour nearest_foreign(Index object, double limit) const = 0;
  // Objects come in blocks of kBlock. This is a lower bound on the distance from the block that
  // starts at `first`, which lies in one component, to any other component.
  virtual double clearance(Index first) const = 0;

  static constexpr Index kBlock = 16;
};

// The same for many objects at once, where each search costs a pass. It gets each object's
// component, the askers, and a limit for each of those.
using BatchSearch = std::function<std::vector<Neighbour>(
    Span<const Index> component_of, Span<const Index> askers, const std::vector<double>& limits)>;

// Edges of the spanning tree, in no order. Without a search it stops when the lists prove no more.
Merges span(const NeighbourLists& lists, Context& context);
Merges span(const NeighbourLists& lists, ForeignSearch& search, Context& context);
Merges span(const NeighbourLists& lists, const BatchSearch& search, Context& context);

}  // namespace hk
