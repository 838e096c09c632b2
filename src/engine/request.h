// What a caller asks of a fit, and the engines that can answer it.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

#include "base/context.h"
#include "linkage/linkage.h"
#include "tree/merges.h"

namespace hk {

class RemoteWorkers;

enum class Engine { kStats, kPrim, kNeighbourPasses, kCentres, kKdTree, kLine };

inline constexpr NameOf<Engine> kEngines[] = {{Engine::kStats, "stats"},
                                              {Engine::kPrim, "prim"},
                                              {Engine::kNeighbourPasses, "passes"},
                                              {Engine::kCentres, "centres"},
                                              {Engine::kKdTree, "kd_tree"},
                                              {Engine::kLine, "line"}};

static_assert(is_indexed_by_id(kEngines));

struct Plan {
  Engine engine;
  const char* reason;  // completes "because ..."
};

struct Request {
  Linkage linkage;
  std::vector<double> weights;
  // Whether to treat distances as stats::hclust does. Its `members` leave the first distances as
  // they are, and it takes those of centroid and median to be squared already.
  bool drop_in = false;
  double memory = kInfinity;  // bytes to plan for
  std::optional<Engine> forced{};
  // Up to this many objects, ties fall as they do in stats.
  Index stats_ties_up_to = 0;
  double beta = 0;  // of the flexible linkage
  // Under density linkage, an object's core distance is that to this neighbour, counting from 1.
  Index core_neighbour = 0;
  // If given, only clusters that touch may merge.
  std::optional<std::vector<Edge>> connect{};
  RemoteWorkers* remote = nullptr;
  // Is told of each engine that is about to run, on the calling thread.
  std::function<void(const Plan&, Index objects)> observer{};

  // Whether the update formula applies to squared distances.
  bool on_squares() const {
    return linkage == Linkage::kWardD2 || (!drop_in && is_geometric(linkage) && !is_ward(linkage));
  }
  bool stats_ties(Index n) const { return drop_in || n <= stats_ties_up_to; }
  // The number of clusters up to which the stats engine beats a neighbour pass: their triangle then
  // stays in the cache. Passes that were asked for by name go on nearly to the end.
  Index stats_limit() const {
    return forced == Engine::kNeighbourPasses || forced == Engine::kCentres ? 4 : 2500;
  }
  // Density linkage, as engines see it. It has no ties of stats to keep, and other machines do not
  // know its core distances.
  Request as_single() const {
    Request single = *this;
    single.linkage = Linkage::kSingle;
    single.core_neighbour = std::min(core_neighbour, count_of(weights) - 1);
    single.stats_ties_up_to = 0;
    single.remote = nullptr;
    return single;
  }
  Plan announce(const Plan& plan, Index objects) const {
    if (observer) observer(plan, objects);
    return plan;
  }
};

// Puts the merges of n objects in their final order.
inline void put_in_order(Merges& merges, Linkage linkage, Index n, Context& context) {
  if (!is_reducible(linkage)) return;
  if (linkage != Linkage::kSingle) lift_above_children(merges, n, context);
  sort_by_height(merges, context);
}

}  // namespace hk
