// What an engine returns, and how that becomes the fields of an `hclust`.
#pragma once

#include <cmath>
#include <vector>

#include "base/context.h"
#include "base/types.h"

namespace hk {

// Joins the cluster that holds object `a` with the cluster that holds object `b`.
struct Merge {
  Index a;
  Index b;
  double height;
};

// Two objects that touch.
using Edge = std::pair<Index, Index>;

using Merges = Array<Merge>;

// Engines round differently, so only a result without near ties is the same in all of them.
struct Attempt {
  Merges merges;
  // Whether a merge had a rival within the relative margin that the engine was asked to watch.
  bool near_tie = false;
};

inline bool within(double rival, double distance, double margin) {
  return margin > 0 && rival <= distance + margin * std::fabs(distance);
}

// Appends merges that number their objects by position in `objects`.
void append_merges(Merges& merges, const Merges& more, Span<const Index> objects, Context& context);

// Raises each merge to the height of those beneath it, which undoes dips that come from rounding.
// Each merge must name its clusters by the `a` of their own last merge.
void lift_above_children(Merges& merges, Index n, Context& context);

// Ties keep their order.
void sort_by_height(Merges& merges, Context& context);

// Whether two successive heights are within a relative `margin` of each other.
bool has_close_heights(const Merges& sorted, double margin);

// Writes the two columns of `merge`, and `order`, in R's conventions. O(n).
void assemble(const Merges& merges, Span<int> left, Span<int> right, Span<int> order,
              Context& context);

// The leaves from left to right, numbered from 1. O(n).
void write_leaf_order(Span<const int> left, Span<const int> right, Span<int> order);

}  // namespace hk
