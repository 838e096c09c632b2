#include "engine/heap.h"

#include <queue>

#include "base/sort.h"

namespace hk {
namespace {

// The first entries are sorted once, so that the heap holds only later ones and stays in cache.
class Queue {
 public:
  Queue(const std::vector<Neighbour>& nearest, Context& context) : first_(nearest.size()) {
    for (Index i = 0; i < count_of(first_); ++i) first_[i] = {nearest[i].distance, i};
    sort_keyed(first_, context);
    later_.push({kInfinity, 0});
  }

  const Keyed& top() const { return from_first() ? first_[next_] : later_.top(); }
  void pop() {
    if (from_first()) {
      ++next_;
    } else {
      later_.pop();
    }
  }
  void push(Keyed entry) { later_.push(entry); }

 private:
  struct After {
    bool operator()(const Keyed& a, const Keyed& b) const { return b.key < a.key; }
  };

  bool from_first() const {
    return next_ < count_of(first_) && first_[next_].key <= later_.top().key;
  }

  std::vector<Keyed> first_;
  Index next_ = 0;
  std::priority_queue<Keyed, std::vector<Keyed>, After> later_;
};

}  // namespace

Attempt merge_in_order(NeighbourSearch& search, Index goal, double margin, Context& context) {
  struct Times {
    Index searched = 0;
    Index changed = 0;
  };
  const Index n = search.size();
  std::vector<Neighbour> nearest(n);
  Context serial(&context);
  (search.concurrent() ? context : serial)
      .parallel_ranges(n, search.search_cost(), [&](Index first, Index last, int worker) {
        for (Index i = first; i < last; ++i) nearest[i] = search.nearest(i, worker);
      });
  Queue queue(nearest, context);
  std::vector<Times> at(n);  // counted in merges
  const auto outdated = [&](const Keyed& entry) {
    return entry.key < kInfinity && entry.key != nearest[entry.item].distance;
  };
  Attempt result;
  Merges& merges = result.merges;
  merges.reserve(n - goal);
  for (Offset turn = 1; count_of(merges) < n - goal; ++turn) {
    if (turn % 32 == 0) context.checkpoint();
    const Keyed entry = queue.top();
    queue.pop();
    if (outdated(entry)) continue;
    Index cluster = entry.item;
    const Index other = nearest[cluster].id;
    if (other != kNone && at[cluster].searched >= at[other].changed) {
      merges.push_back({std::min(cluster, other), std::max(cluster, other), entry.key});
      search.merge({&merges.back(), 1});
      context.advance(1);
      for (const Index part : {cluster, other}) {
        at[part].changed = count_of(merges);
        nearest[part].distance = kNaN;
      }
      cluster = merges.back().a;
      while (margin > 0 && outdated(queue.top())) queue.pop();
      result.near_tie |= within(queue.top().key, entry.key, margin);
    }
    nearest[cluster] = search.nearest(cluster, 0);
    at[cluster].searched = count_of(merges);
    queue.push({nearest[cluster].distance, cluster});
  }
  return result;
}

}  // namespace hk
