#include "analysis/peers.h"

#include <algorithm>
#include <cmath>

namespace hk {

NeighbourLists nearest_peers(const Crossing& crossing, Span<const Index> askers,
                             const std::vector<Index>& candidates, Index length, Context& context) {
  const Index n = count_of(candidates);
  const Members singles{candidates, std::vector<double>(n, 1), sequence(n + 1)};
  NeighbourLists lists(count_of(askers), length, context);
  pass_over_groups(crossing, askers, singles, Reduction::kLeast, context,
                   [&](Index i, const double* distances, int) {
                     const auto key = [&](Index k) {
                       return std::pair(std::isnan(distances[k]) ? kInfinity : distances[k], k);
                     };
                     const auto nearer = [&](Index a, Index b) { return key(a) < key(b); };
                     std::vector<Index> heap;
                     double radius = kInfinity;
                     for (Index k = 0; k < n; ++k) {
                       if (distances[k] > radius || candidates[k] == askers[i]) continue;
                       heap.push_back(k);
                       std::push_heap(heap.begin(), heap.end(), nearer);
                       if (count_of(heap) <= length) continue;
                       std::pop_heap(heap.begin(), heap.end(), nearer);
                       heap.pop_back();
                       radius = key(heap[0]).first;
                     }
                     std::sort_heap(heap.begin(), heap.end(), nearer);
                     Neighbour* next = lists.writable(i).begin();
                     for (const Index k : heap) *next++ = {candidates[k], distances[k]};
                   });
  return lists;
}

}  // namespace hk
