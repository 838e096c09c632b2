#include "engine/filtered_spanning_tree.h"

#include <algorithm>

#include "base/union_find.h"

namespace hk {
namespace {

// Longer lists let more pairs through the first tier, and spare few searches.
constexpr Index kLength = 8;
// Looking this far beyond the best known exit costs little more, and spares later searches.
constexpr double kBeyond = 1.1;

// Objects are numbered in the order that suits a pass.
class FilteredBoruvka {
 public:
  FilteredBoruvka(Passes& passes, Context& context)
      : passes_(passes),
        context_(context),
        names_(passes.clusters()),
        n_(count_of(names_)),
        sets_(n_, context),
        component_(sequence(n_)),
        lists_(n_, std::min(n_ - 1, kLength)),
        lead_(n_),
        radius_(n_) {
    passes.arrange(names_);
    distances_ = passes.distances(names_);
  }

  Merges run() {
    lists_ = passes_.neighbour_pass(names_, {n_, lists_.length()});
    for (Index object = 0; object < n_; ++object) radius_[object] = lists_.radius(object);
    while (count_of(edges_) < n_ - 1) {
      context_.parallel_each(n_, 30 + distances_->pair_cost(), [&](Index i) { follow_list(i); });
      if (join() == 0) search_again();
    }
    // The heights are to be the very distances that dist() gives.
    const auto exact = passes_.source().distances(gather(passes_.progress().objects, names_));
    context_.parallel_each(n_ - 1, 100 + 30 * exact->pair_cost(), [&](Index i) {
      Merge& edge = edges_[i];
      edge = {names_[edge.a], names_[edge.b], exact->at(edge.a, edge.b)};
    });
    return std::move(edges_);
  }

 private:
  // The shortest known edge out of a component, and a lower bound on those that are not known.
  struct Exit {
    Merge edge{kNone, kNone, kInfinity};
    double doubt = kInfinity;
    Index size = 0;
  };

  // Keeps an object's lead at the nearest on its list that lies in another component.
  void follow_list(Index object) {
    Neighbour& lead = lead_[object];
    if (lead.id != kNone && component_[lead.id] != component_[object]) return;
    lead = {};
    for (const Neighbour& other : lists_.of(object)) {
      if (other.id == kNone || other.distance > lead.distance) break;
      if (component_[other.id] == component_[object]) continue;
      const double distance = distances_->at(object, other.id);
      if (distance < lead.distance) lead = {other.id, distance};
    }
  }

  // Takes each proven exit, and returns their number. Exits can close a cycle only if all on it are
  // equally long, and then any one may be dropped.
  Index join() {
    exits_.assign(n_, {});
    for (Index object = 0; object < n_; ++object) {
      Exit& exit = exits_[component_[object]];
      const Neighbour lead = lead_[object];
      if (lead.distance < exit.edge.height) exit.edge = {object, lead.id, lead.distance};
      exit.doubt = std::min(exit.doubt, radius_[object]);
      ++exit.size;
    }
    const Index before = count_of(edges_);
    for (const Exit& exit : exits_) {
      if (exit.edge.a == kNone || exit.edge.height > exit.doubt) continue;
      const Index a = sets_.find(exit.edge.a);
      const Index b = sets_.find(exit.edge.b);
      if (a == b) continue;
      sets_.attach(std::max(a, b), std::min(a, b));
      edges_.push_back(exit.edge);
    }
    for (Index object = 0; object < n_; ++object) component_[object] = sets_.find(object);
    return count_of(edges_) - before;
  }

  // Afterwards every component but the largest has a proven exit. That one has the most objects in
  // doubt, and is reached from the others anyway.
  void search_again() {
    const auto smaller = [](const Exit& x, const Exit& y) { return x.size < y.size; };
    const auto largest = std::max_element(exits_.begin(), exits_.end(), smaller) - exits_.begin();
    const auto limit = [&](Index object) { return exits_[component_[object]].edge.height; };
    const auto asks = [&](Index object) {
      return component_[object] != largest && radius_[object] < limit(object);
    };
    // A block of one component need not meet another of the same.
    std::vector<Index> order = sequence(n_);
    std::stable_sort(order.begin(), order.end(),
                     [&](Index a, Index b) { return component_[a] < component_[b]; });
    const auto end = std::stable_partition(order.begin(), order.end(), asks);
    Query query{static_cast<Index>(end - order.begin()), 1, true, gather(component_, order)};
    for (Index i = 0; i < query.askers; ++i) query.caps.push_back(kBeyond * limit(order[i]));
    const NeighbourLists found = passes_.neighbour_pass(gather(names_, order), query);
    for (Index i = 0; i < query.askers; ++i) {
      const Neighbour nearest = found.of(i)[0];
      radius_[order[i]] = nearest.distance;
      if (nearest.id != kNone) lead_[order[i]] = {order[nearest.id], nearest.distance};
    }
  }

  Passes& passes_;
  Context& context_;
  std::vector<Index> names_;
  Index n_;
  std::unique_ptr<ComputedPairs> distances_;
  UnionFind sets_;
  std::vector<Index> component_;
  NeighbourLists lists_;
  std::vector<Neighbour> lead_;
  // No other component has an object nearer than this, unless it is on the list or is the lead.
  std::vector<double> radius_;
  std::vector<Exit> exits_;  // by component
  Merges edges_;
};

}  // namespace

Merges filtered_spanning_tree(Passes& passes, Context& context) {
  return FilteredBoruvka(passes, context).run();
}

}  // namespace hk
