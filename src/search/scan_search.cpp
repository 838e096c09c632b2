#include "search/scan_search.h"

#include <algorithm>

#include "simd/loops.h"

namespace hk {

ScanSearch::ScanSearch(Centres& centres, const std::vector<Index>& clusters,
                       const NeighbourLists& lists, Context& context)
    : centres_(centres),
      clusters_(clusters),
      lists_(lists),
      context_(context),
      state_(size(), State::kListed),
      point_of_(size()),
      active_(size()),
      cluster_at_(sequence(size())) {
  pack();
}

void ScanSearch::pack() {
  const auto gone = [&](Index cluster) { return state_[cluster] == State::kGone; };
  cluster_at_.erase(std::remove_if(cluster_at_.begin(), cluster_at_.end(), gone),
                    cluster_at_.end());
  for (Index point = 0; point < active_; ++point) point_of_[cluster_at_[point]] = point;
  const std::vector<Index> names = gather(clusters_, cluster_at_);
  lower_bounds_.reset();
  lower_bounds_.emplace(centres_.lower_bounds(names));
  if (is_ward(centres_.linkage())) ward_weights_ = centres_.weights(names);
}

void ScanSearch::offer(Neighbour& best, Index cluster, Index other) const {
  const double distance = centres_.distance(clusters_[cluster], clusters_[other]);
  if (best.loses_to(other, distance, cluster)) best = {other, distance};
}

// Clusters that have merged since the neighbour pass make their own searches.
Neighbour ScanSearch::from_list(Index cluster) {
  Neighbour best;
  for (const Neighbour& other : lists_.of(cluster)) {
    if (other.distance > best.distance) return best;
    if (state_[other.id] < State::kMerged) offer(best, cluster, other.id);
  }
  state_[cluster] = State::kPastList;
  return {kNone, lists_.radius(cluster)};
}

void ScanSearch::scan_part(Neighbour& best, Index cluster, Index begin, Index end) const {
  const Index own = point_of_[cluster];
  const Index count = end - begin;
  alignas(kCacheLine) double room[Tile::kColumns];
  double* bounds = room;
  lower_bounds_->lines({&own, 1}, begin, end, bounds, 0);
  if (own >= begin && own < end) bounds[own - begin] = kInfinity;
  vectorised(context_.wide_vectors(), [&](auto target) HK_KERNEL {
    using V = Vec<decltype(target)>;
    if (!ward_weights_.empty()) {
      const double weight = ward_weights_[own];
      const double* others = ward_weights_.data() + begin;
      for_each_value<V>(count, [=](auto at) HK_KERNEL {
        at.put(bounds, at(bounds) * Ward::factor(weight, at(others)));
      });
    }
    const auto bound = [=](auto at) HK_KERNEL { return at(bounds); };
    // The least bound nearly always settles it. If it does not, they are too loose to sort.
    for (const bool all : {false, true}) {
      const double least = least_value<V>(count, bound);
      if (least > best.distance || least == kInfinity) return;
      const Index first = all ? 0 : first_least<V>(count, bound).place;
      for (Index k = first; k < (all ? count : first + 1); ++k) {
        if (bounds[k] <= best.distance && bounds[k] < kInfinity) {
          offer(best, cluster, cluster_at_[begin + k]);
          bounds[k] = kInfinity;
        }
      }
    }
  });
}

Neighbour ScanSearch::scan(Index cluster) {
  const Index width = lower_bounds_->size();
  const Index parts = ceil_div(width, Tile::kColumns);
  // One task for each thread, so that each tends to find its centres in its own cache.
  std::vector<Neighbour> found(std::min(parts, context_.threads()));
  const Index tasks = count_of(found);
  context_.parallel_for(tasks, 2 * lower_bounds_->pair_cost() * width, [&](Index task, int) {
    Neighbour best;
    for (Index part = parts * task / tasks; part < parts * (task + 1) / tasks; ++part) {
      scan_part(best, cluster, part * Tile::kColumns, std::min(width, (part + 1) * Tile::kColumns));
    }
    found[task] = best;
  });
  Neighbour best;
  for (const Neighbour& other : found) {
    if (best.loses_to(other.id, other.distance, cluster)) best = other;
  }
  return best;
}

Neighbour ScanSearch::nearest(Index cluster, int /*worker*/) {
  return state_[cluster] == State::kListed ? from_list(cluster) : scan(cluster);
}

void ScanSearch::merge(Span<const Merge> merges) {
  for (const Merge& merge : merges) {
    const Index name = clusters_[merge.a];
    centres_.merge(name, clusters_[merge.b], merge.height);
    state_[merge.a] = State::kMerged;
    state_[merge.b] = State::kGone;
    centres_.place(*lower_bounds_, point_of_[merge.a], name);
    lower_bounds_->remove(point_of_[merge.b]);
    if (!ward_weights_.empty()) ward_weights_[point_of_[merge.a]] = centres_.weight(name);
    --active_;
  }
  if (active_ > LowerBounds::kStep && active_ < lower_bounds_->size() / 8 * 7) pack();
}

}  // namespace hk
