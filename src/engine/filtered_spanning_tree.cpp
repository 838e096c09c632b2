#include "engine/filtered_spanning_tree.h"

#include <algorithm>

#include "driver/boruvka.h"

namespace hk {
namespace {

// Longer lists let more pairs through the first tier, and spare few searches.
constexpr Index kLength = 8;

// Objects go by their places in `names`.
std::vector<Neighbour> nearest_foreign(Passes& passes, const std::vector<Index>& names,
                                       Span<const Index> component_of, Span<const Index> askers,
                                       const std::vector<double>& limits) {
  std::vector<Index> asker_of(names.size(), kNone);
  for (Index i = 0; i < askers.size(); ++i) asker_of[askers[i]] = i;
  // Askers go first. A block of one component need not meet another of the same.
  const auto key = [&](Index i) { return std::pair(asker_of[i] == kNone, component_of[i]); };
  std::vector<Index> order = sequence(count_of(names));
  std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) { return key(a) < key(b); });
  Query query{count_of(askers), 1, true};
  for (const Index object : order) query.components.push_back(component_of[object]);
  for (Index i = 0; i < query.askers; ++i) query.caps.push_back(limits[asker_of[order[i]]]);
  const NeighbourLists lists = passes.neighbour_pass(gather(names, order), query);
  std::vector<Neighbour> found(query.askers);
  for (Index i = 0; i < query.askers; ++i) {
    const Neighbour nearest = lists.of(i)[0];
    found[asker_of[order[i]]] = {nearest.id == kNone ? kNone : order[nearest.id], nearest.distance};
  }
  return found;
}

}  // namespace

Merges filtered_spanning_tree(Passes& passes, Context& context) {
  std::vector<Index> names = passes.clusters();
  const Index n = count_of(names);
  passes.arrange(names);
  NeighbourLists lists = passes.neighbour_pass(names, {n, std::min(n - 1, kLength)});
  // The lists hold bounds so far.
  const auto distances = passes.distances(names);
  context.parallel_each(n, kLength * (20 + distances->pair_cost()), [&](Index object) {
    lists.raise(object, [&](const Neighbour& other) { return distances->at(object, other.id); });
  });
  const BatchSearch search = [&](auto component_of, auto askers, const auto& limits) {
    return nearest_foreign(passes, names, component_of, askers, limits);
  };
  Merges edges = span(lists, search, context);
  // The heights are to be the very distances that dist() gives.
  const auto exact = passes.source().distances(gather(passes.progress().objects, names));
  context.parallel_each(n - 1, 100 + 30 * exact->pair_cost(), [&](Index i) {
    Merge& edge = edges[i];
    edge = {names[edge.a], names[edge.b], exact->at(edge.a, edge.b)};
  });
  return edges;
}

}  // namespace hk
