#include "analysis/matching.h"

#include <algorithm>
#include <queue>

namespace hk {
namespace {

struct Overlap {
  Index old;
  Index count;
};

std::vector<std::vector<Overlap>> overlaps_of(Span<const Index> now, Span<const Index> before,
                                              Index groups, Index olds, Context& context) {
  std::vector<std::vector<Index>> members(groups);
  for (Offset i = 0; i < now.size(); ++i) {
    if (now[i] != kNone && before[i] != kNone) members[now[i]].push_back(before[i]);
  }
  std::vector<std::vector<Overlap>> overlaps(groups);
  std::vector<Index> counts(olds);
  for (Index group = 0; group < groups; ++group) {
    context.checkpoint();
    for (const Index old : members[group]) {
      if (counts[old]++ == 0) overlaps[group].push_back({old, 0});
    }
    for (Overlap& overlap : overlaps[group]) overlap.count = std::exchange(counts[overlap.old], 0);
    // So that the order of the objects settles no tie.
    std::sort(overlaps[group].begin(), overlaps[group].end(),
              [](const Overlap& x, const Overlap& y) { return x.old < y.old; });
  }
  return overlaps;
}

// Each group and each old group has a price. No overlap exceeds the sum of its two prices, one in
// the matching equals it, and what is unmatched costs 0. That proves the matching the best.
class Matching {
 public:
  Matching(std::vector<std::vector<Overlap>> overlaps, Index olds)
      : overlaps_(std::move(overlaps)),
        partner_(overlaps_.size(), kNone),
        price_(overlaps_.size()),
        olds_(olds) {}

  void add(Index start) {
    for (const Overlap& overlap : overlaps_[start]) {
      price_[start] = std::max(price_[start], overlap.count - olds_[overlap.old].price);
    }
    // The path ends at a free old group, or at a group that gives up its partner for none.
    Index last_group = start;
    Index last_old = kNone;
    Offset length = price_[start];
    for (Step at{0, kNone};;) {
      const Index group = at.second == kNone ? start : olds_[at.second].holder;
      if (at.first + price_[group] < length) {
        length = at.first + price_[group];
        last_group = group;
        last_old = kNone;
      }
      for (const auto [old, count] : overlaps_[group]) {
        const Offset distance = at.first + price_[group] + olds_[old].price - count;
        if (distance > length || distance >= olds_[old].distance) continue;
        if (olds_[old].distance == kUnseen) seen_.push_back(old);
        olds_[old].distance = distance;
        olds_[old].from = group;
        if (olds_[old].holder != kNone) {
          queue_.emplace(distance, old);
        } else if (distance < length || last_old == kNone) {
          length = distance;
          last_old = old;
        }
      }
      while (!queue_.empty() && queue_.top().first > olds_[queue_.top().second].distance)
        queue_.pop();
      if (queue_.empty() || queue_.top().first >= length) break;
      at = queue_.top();
      queue_.pop();
    }
    reprice(start, length);
    if (last_old == kNone) last_old = std::exchange(partner_[last_group], kNone);
    while (last_old != kNone) {
      const Index group = olds_[last_old].holder = olds_[last_old].from;
      std::swap(partner_[group], last_old);
    }
  }

  const std::vector<Index>& partners() const { return partner_; }

 private:
  static constexpr Offset kUnseen = std::numeric_limits<Offset>::max();
  using Step = std::pair<Offset, Index>;  // a distance and an old group
  struct Old {
    Index holder = kNone;
    Index from = kNone;
    Offset price = 0;
    Offset distance = kUnseen;
  };

  void reprice(Index start, Offset length) {
    price_[start] -= length;
    for (const Index number : std::exchange(seen_, {})) {
      Old& old = olds_[number];
      const Offset rise = length - std::exchange(old.distance, kUnseen);
      if (rise <= 0 || old.holder == kNone) continue;
      old.price += rise;
      price_[old.holder] -= rise;
    }
    queue_ = {};
  }

  std::vector<std::vector<Overlap>> overlaps_;
  std::vector<Index> partner_;
  std::vector<Offset> price_;
  std::vector<Old> olds_;
  std::vector<Index> seen_;
  std::priority_queue<Step, std::vector<Step>, std::greater<>> queue_;
};

}  // namespace

std::vector<Index> match_groups(Span<const Index> now, Span<const Index> before, Index groups,
                                Context& context) {
  const Index olds = before.empty() ? 0 : *std::max_element(before.begin(), before.end()) + 1;
  Matching matching(overlaps_of(now, before, groups, olds, context), olds);
  for (Index group = 0; group < groups; ++group) {
    matching.add(group);
    context.checkpoint();
  }
  return matching.partners();
}

}  // namespace hk
