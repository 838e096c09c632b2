#include "search/farthest_pair.h"

#include <algorithm>

namespace hk {

PointLists::PointLists(const KdTree& tree, Context& context)
    : dimension(tree.dimension()),
      points(Offset{tree.size()} * dimension),
      next(context.repeat(tree.size(), kNone)),
      in_slot(tree.size()) {
  context.parallel_each(tree.size(), 2.0 + dimension, [&](Index slot) {
    in_slot[slot] = {slot, slot, 1, 0};
    for (Index k = 0; k < dimension; ++k)
      points[Offset{slot} * dimension + k] = tree.value(slot, k);
  });
}

void PointLists::repack(Span<const Index> slots, Context& context) {
  in_slot = context.gather(in_slot, slots);
  const Index count = count_of(in_slot);
  Index total = 0;
  for (List& list : in_slot) list.tail = (total += list.size) - 1;
  Buffer<double> packed(points.size());
  context.parallel_each(count, (2.0 + dimension) * total / count, [&](Index slot) {
    List& list = in_slot[slot];
    Index member = std::exchange(list.head, list.tail + 1 - list.size);
    for (double* out = &packed[Offset{list.head} * dimension]; member != kNone;
         member = next[member]) {
      for (Index k = 0; k < dimension; ++k) *out++ = point(member)[k];
    }
  });
  points = std::move(packed);
  context.parallel_each(total, 1, [&](Index member) { next[member] = member + 1; });
  context.parallel_each(count, 2, [&](Index slot) { next[in_slot[slot].tail] = kNone; });
}

double FarthestPair::between(const double* x, const double* y) const {
  double sum = 0;
  for (Index column = 0; column < p_; ++column) {
    sum = norm_.add(sum, x[column] - y[column]);
  }
  return sum;
}

// The member farthest from the centre in slot `centre`; it stops at the first beyond `limit`.
FarthestPair::Reach FarthestPair::scan(Index slot, Index centre, double limit,
                                       std::vector<Reach>& all) {
  const PointLists::List& list = lists_.in_slot[slot];
  if (count_of(all) < list.size) all.resize(list.size);
  const double* value = &tree_.value(centre, 0);
  const double* residual = &tree_.residual(centre, 0);
  Reach* out = all.data();
  Reach farthest{nullptr, -1};
  for (Index member = list.head; member != kNone; member = lists_.next[member]) {
    const double* x = lists_.point(member);
    double sum = 0;
    for (Offset column = 0; column < p_; ++column) {
      const double difference =
          x[column] - value[column * KdTree::kLeaf] - residual[column * KdTree::kLeaf];
      sum = norm_.add(sum, difference);
    }
    if (sum > limit) return {x, kInfinity};
    *out++ = {x, sum};
    farthest.point = sum > farthest.distance ? x : farthest.point;
    farthest.distance = greater(sum, farthest.distance);
  }
  return farthest;
}

// Each next extreme point is the member farthest from those before it.
void FarthestPair::lead_with_extremes(Span<Index> members, const double* farthest) const {
  double clearance[2 * kExtremePoints];
  for (Index i = 0; i < members.size(); ++i)
    clearance[i] = -between(lists_.point(members[i]), farthest);
  for (Index done = 0; done < kExtremePoints; ++done) {
    const auto best = std::max_element(clearance + done, clearance + members.size()) - clearance;
    std::swap(members[done], members[best]);
    std::swap(clearance[done], clearance[best]);
    for (Index i = done + 1; i < members.size(); ++i) {
      const double distance = between(lists_.point(members[i]), lists_.point(members[done]));
      clearance[i] = done == 0 ? distance : lesser(distance, clearance[i]);
    }
  }
}

void FarthestPair::merge(Index a, Index b) {
  PointLists::List& kept = lists_.in_slot[a];
  const PointLists::List parts[] = {kept, lists_.in_slot[b]};
  lists_.next[kept.tail] = parts[1].head;
  kept.tail = parts[1].tail;
  kept.size += parts[1].size;
  const Reach farthest = scan(a, a, kInfinity, from_a_);
  kept.radius = norm_.length(farthest.distance);
  if (kept.size <= kExtremePoints) return;
  // The new extreme points are chosen from the old ones, and the rest of both lists follows them.
  Index leaders[2 * kExtremePoints];
  Index count = 0;
  Index rest[2];
  for (int part = 0; part < 2; ++part) {
    rest[part] = parts[part].head;
    for (Index i = 0; i < std::min(kExtremePoints, parts[part].size); ++i) {
      leaders[count++] = std::exchange(rest[part], lists_.next[rest[part]]);
    }
  }
  lead_with_extremes({leaders, count}, farthest.point);
  kept.head = kept.tail = leaders[0];
  for (Index i = 1; i < count; ++i) kept.tail = lists_.next[kept.tail] = leaders[i];
  for (int part = 0; part < 2; ++part) {
    if (parts[part].size <= kExtremePoints) continue;
    lists_.next[kept.tail] = rest[part];
    kept.tail = parts[part].tail;
  }
  lists_.next[kept.tail] = kNone;
}

void FarthestPair::aim_from(Index slot) {
  aim_ = slot;
  const PointLists::List& list = lists_.in_slot[slot];
  alone_ = list.size == 1;
  if (alone_) return;
  extremes_.resize(Offset{kExtremePoints} * p_);
  for (Index lane = 0, member = list.head; lane < (list.size > kPanel ? kExtremePoints : kPanel);
       ++lane) {
    for (Index k = 0; k < p_; ++k) extremes_[k * kExtremePoints + lane] = lists_.point(member)[k];
    if (lane + 1 < list.size) member = lists_.next[member];
  }
}

template <class V, int kWidth>
HK_INLINE V FarthestPair::farthest_in_panel(const double* panel, const double* point) const {
  return greatest_sum<V, kWidth>(
      panel, [=](Offset column, const V& x) HK_KERNEL { return x - point[column]; });
}

double FarthestPair::measure(Index slot, double limit) {
  const PointLists::List& a = lists_.in_slot[aim_];
  const PointLists::List& b = lists_.in_slot[slot];
  double best = vectorised(context_.wide_vectors(), [&](auto target) HK_KERNEL {
    using V = Vec<decltype(target)>;
    V most = 0.0;
    Index member = b.head;
    for (Index left = std::min(b.size, kExtremePoints); left > 0;
         --left, member = lists_.next[member]) {
      const double* y = lists_.point(member);
      if (a.size == 1) {
        most = greater(V(between(lists_.point(a.head), y)), most);
      } else if (a.size <= kPanel) {
        most = greater(farthest_in_panel<V, kPanel>(extremes_.data(), y), most);
      } else {
        most = greater(farthest_in_panel<V, kExtremePoints>(extremes_.data(), y), most);
      }
      if ((limit < most).bits() != 0) break;
    }
    return greatest_lane(most);
  });
  if (best > limit || std::max(a.size, b.size) <= kExtremePoints) return best;
  // A point's farthest in a cluster is at least as far as the root mean square.
  const double generous = limit * (1 + kRounding);
  const Reach far_a = scan(aim_, slot, generous - tree_.tag(slot), from_a_);
  if (far_a.distance == kInfinity) return kInfinity;
  const Reach far_b = scan(slot, aim_, generous - tree_.tag(aim_), from_b_);
  if (far_b.distance == kInfinity) return kInfinity;
  best = std::max(best, between(far_a.point, far_b.point));
  if (best > limit) return best;
  // Only points that could beat this even against the far side of the other cluster stay in.
  const auto contenders = [&](std::vector<Reach>& all, Index size, double other_radius) {
    const double needed = std::max(0.0, norm_.length(best) * (1 - kRounding) - other_radius);
    Index kept = 0;
    for (Index i = 0; i < size; ++i) {
      all[kept] = all[i];
      kept += static_cast<Index>(all[i].distance >= norm_.reduced(needed));
    }
    return Span<Reach>(all.data(), kept);
  };
  return narrow(contenders(from_a_, a.size, b.radius), contenders(from_b_, b.size, a.radius), best,
                limit);
}

// Branch and bound: halves the smaller set, and drops what of the other cannot beat `best` even
// against the far corner of its box.
double FarthestPair::narrow(Span<Reach> xs, Span<Reach> ys, double best, double limit) {
  if (xs.size() > ys.size()) std::swap(xs, ys);
  if (xs.empty() || best > limit) return best;
  if (xs.size() <= 4 * kPanel) return try_all(xs, ys, best, limit);
  if (ys.size() > 1000) context_.checkpoint();
  room_.resize(Offset{2} * p_);
  double* low = room_.data();
  double* high = low + p_;
  std::copy_n(xs[0].point, p_, low);
  std::copy_n(xs[0].point, p_, high);
  for (const Reach& x : xs) {
    for (Index k = 0; k < p_; ++k) {
      low[k] = lesser(x.point[k], low[k]);
      high[k] = greater(x.point[k], high[k]);
    }
  }
  Offset kept = 0;
  Reach likeliest{nullptr, best};
  for (Reach& y : ys) {
    double bound = 0;
    for (Index k = 0; k < p_; ++k) {
      const double difference = greater(y.point[k] - low[k], high[k] - y.point[k]);
      bound = norm_.add(bound, difference);
    }
    if (bound > likeliest.distance) likeliest = {y.point, bound};
    std::swap(y, ys[kept]);
    kept += static_cast<Offset>(bound > best);
  }
  if (kept == 0) return best;
  for (const Reach& x : xs) best = greater(between(x.point, likeliest.point), best);
  Index widest = 0;
  for (Index k = 1; k < p_; ++k)
    widest = high[k] - low[k] > high[widest] - low[widest] ? k : widest;
  const Offset half = xs.size() / 2;
  std::nth_element(xs.begin(), xs.begin() + half, xs.end(), [=](const Reach& u, const Reach& v) {
    return u.point[widest] < v.point[widest];
  });
  best = narrow(xs.slice(0, half), ys.slice(0, kept), best, limit);
  return narrow(xs.slice(half, xs.size()), ys.slice(0, kept), best, limit);
}

double FarthestPair::try_all(Span<Reach> few, Span<Reach> many, double best, double limit) {
  room_.resize(Offset{kExtremePoints} * p_);
  double* panel = room_.data();
  return vectorised(context_.wide_vectors(), [&](auto target) HK_KERNEL {
    using V = Vec<decltype(target)>;
    for (Offset first = 0; first < few.size() && best <= limit; first += kPanel) {
      for (Index lane = 0; lane < kPanel; ++lane) {
        const double* x = few[std::min(first + lane, few.size() - 1)].point;
        for (Index k = 0; k < p_; ++k) panel[k * kExtremePoints + lane] = x[k];
      }
      V most = best;
      for (const Reach& y : many)
        most = greater(farthest_in_panel<V, kPanel>(panel, y.point), most);
      best = greatest_lane(most);
    }
    return best;
  });
}

}  // namespace hk
