#include "index/kd_tree.h"

#include <algorithm>
#include <cfloat>

#include "index/kd_split.h"

namespace hk {

KdTree::KdTree(MatrixView points, Norm norm, Context& context)
    : p_(points.columns),
      norm_(norm),
      wide_(context.wide_vectors()),
      order_(kd_order(points, kLeaf, kFan, context)),
      leaves_(ceil_div<Offset>(size(), kLeaf) * kLeaf * (p_ + 1)) {
  const Index leaves = ceil_div(size(), kLeaf);
  Index nodes = 0;
  for (Index children = leaves; children > 1; children = ceil_div(children, kFan)) {
    levels_.push_back(nodes);
    nodes += ceil_div(children, kFan);
  }
  boxes_ = Buffer<double>(nodes * (p_ + Offset{1}) * kBoxStride);
  context.parallel_each(nodes, 10.0 * p_, [&](Index node) {
    double* box = boxes(0, node);
    for (Index column = 0; column <= p_; ++column) {
      box = std::fill_n(std::fill_n(box, kFan, kInfinity), kFan, -kInfinity);
    }
  });
  context.parallel_each(leaves, 50.0 * p_, [&](Index leaf) {
    std::fill_n(&tag(leaf * kLeaf), kLeaf, 0.0);
    for (Index slot = leaf * kLeaf; slot < (leaf + 1) * kLeaf; ++slot) {
      if (slot >= size()) remove(slot);
      for (Index column = 0; slot < size() && column < p_; ++column) {
        value(slot, column) = points(order_[slot], column);
      }
    }
  });
  refit_all(context);
}

void KdTree::make_movable(Context& context) {
  residuals_ = Buffer<double>(leaves_.size());
  context.parallel_each(ceil_div(size(), kLeaf), 20.0 * p_, [&](Index leaf) {
    std::fill_n(residual_of(leaf_fields(leaf)), Offset{p_} * kLeaf, 0.0);
  });
}

void KdTree::remove(Index slot) const {
  for (Index column = 0; column <= p_; ++column) value(slot, column) = kNaN;
}

// Fits the box of one child of a node at `level`. Returns whether it changed.
bool KdTree::fit_box(Index level, Index child, Index first_column) const {
  return vectorised(wide_, [&](auto target) HK_KERNEL {
    using V = Vec<decltype(target)>;
    bool changed = false;
    const double* inside = level == 0 ? leaf_fields(child) : boxes(level - 1, child);
    double* box = boxes(level, child / kFan) + child % kFan;
    for (Offset column = first_column; column <= p_; ++column) {
      const double* values = inside + column * kLeaf;
      V low = kInfinity;
      V high = -kInfinity;
      if (level > 0) {
        HK_UNROLL
        for (int k = 0; k < kFan; k += V::kLanes) {
          low = lesser(V::load(values + k), low);
          high = greater(V::load(values + kFan + k), high);
        }
      } else {
        const bool has_residual = column < p_ && residuals_.size() > 0;
        HK_UNROLL
        for (int k = 0; k < kLeaf; k += V::kLanes) {
          const V x = V::load(values + k);
          // A residual is less than one unit in the last place of its value.
          const V slack = has_residual ? where(!(V::load(residual_of(values) + k) == 0.0),
                                               magnitude(x) * DBL_EPSILON)
                                       : V();
          low = lesser(x - slack, low);
          high = greater(x + slack, high);
        }
      }
      double* edges = box + column * kBoxStride;
      changed |= std::exchange(edges[0], least_lane(low)) != least_lane(low);
      changed |= std::exchange(edges[kFan], greatest_lane(high)) != greatest_lane(high);
    }
    return changed;
  });
}

void KdTree::prefetch(Index slot) const {
  if (levels_.size() < 2) return;
  const Index leaf = slot / kLeaf;
  const double* values = leaf_fields(leaf);
  for (Offset i = 0; i < Offset{std::min(p_, 8) + 1} * kLeaf; i += kCacheLine / sizeof(double)) {
    __builtin_prefetch(values + i);
    __builtin_prefetch(residual_of(values) + i);
    __builtin_prefetch(boxes(0, leaf / kFan) + i);
    __builtin_prefetch(boxes(1, leaf / kFan / kFan) + i);
  }
}

void KdTree::refit(Index slot) {
  Index child = slot / kLeaf;
  for (Index level = 0; level < count_of(levels_) && fit_box(level, child, 0); ++level) {
    child /= kFan;
  }
}

void KdTree::refit_columns(Index first_column, Context& context) {
  Index children = ceil_div(size(), kLeaf);
  for (Index level = 0; level < count_of(levels_); ++level, children = ceil_div(children, kFan)) {
    context.parallel_each(children, 10.0 * (p_ + 1 - first_column),
                          [&](Index child) { fit_box(level, child, first_column); });
  }
}

}  // namespace hk
