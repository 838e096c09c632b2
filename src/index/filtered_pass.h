// A neighbour pass that reads lower bounds, and of most pairs only the cheapest.
//
// Points lie in the order of a k-d tree on their leading coordinates. Each block of them meets its
// nearest blocks first, so that radii tighten early, and skips those whose boxes are out of reach.
#pragma once

#include <functional>

#include "index/neighbour_pass.h"
#include "index/pair_filter.h"

namespace hk {

// Puts points in the order that suits the pass.
void order_for_filter(const LowerBounds& bounds, Span<Index> points, Context& context);

// Gives a better value than the bound on two points: their distance, or a close bound on it. Beyond
// `limit`, any bound beyond it will do.
struct Refinement {
  std::function<double(Index a, Index b, double limit)> value;
  bool always;  // or only where the bound is loose
};

NeighbourLists filtered_pass(const PairFilter& filter, const Query& query,
                             const Refinement& refinement, Share share, Context& context);

}  // namespace hk
