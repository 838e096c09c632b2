#include "engine/boruvka.h"

#include <algorithm>

#include "base/union_find.h"

namespace hk {
namespace {

// Objects are handled in fixed pieces, so that no result depends on the threads.
constexpr Index kPiece = 128 * ForeignSearch::kBlock;

// The best edge out of a component, and a floor under those that are not known.
struct Exit {
  Merge edge{kNone, kNone, kInfinity};
  double doubt = kInfinity;

  void absorb(const Exit& other) {
    if (other.edge.height < edge.height) edge = other.edge;
    doubt = std::min(doubt, other.doubt);
  }
};

class Boruvka {
 public:
  Boruvka(const Shortlists& lists, ForeignSearch* search, Context& context)
      : lists_(lists),
        search_(search),
        context_(context),
        n_(lists.size()),
        component_(sequence(n_)),
        lead_(n_),
        runs_(ceil_div(n_, kPiece)) {
    edges_.reserve(n_);
    context.parallel_each(n_, 3, [&](Index object) { lead_[object] = lists.of(object)[0]; });
  }

  Merges run() {
    // In the first round each object is a component, and the head of its list is the way out.
    exits_.resize(n_);
    context_.parallel_each(n_, 3, [&](Index object) { exits_[object] = exit_from(object); });
    while (join() && exits_.size() > 1) {
      collect([&](Index first, Index last, Index) { return follow_lists(first, last); });
      if (search_ == nullptr) continue;
      search_->set_components(component_);
      for (Exit& exit : exits_) exit.doubt = kInfinity;
      collect([&](Index first, Index last, Index component) {
        return search_run(first, last, exits_[component].edge.height);
      });
    }
    return std::move(edges_);
  }

 private:
  Exit exit_from(Index object) const {
    const Neighbour lead = lead_[object];
    if (lead.id == kNone) return {{kNone, kNone, kInfinity}, lead.distance};
    return {{object, lead.id, lead.distance}, kInfinity};
  }

  // Calls explore(first, last, component) on each run of objects in one component, and gives the
  // component the Exit that it returns.
  template <class Explore>
  void collect(Explore explore) {
    context_.parallel_for(count_of(runs_), 20.0 * n_, [&](Index piece, int) {
      runs_[piece].clear();
      const Index end = std::min(n_ - piece * kPiece, kPiece) + piece * kPiece;
      for (Index first = piece * kPiece, last = first; first < end; first = last) {
        const Index component = component_[first];
        while (last < end && component_[last] == component) ++last;
        runs_[piece].emplace_back(component, explore(first, last, component));
      }
    });
    for (const auto& runs : runs_) {
      for (const auto& [component, exit] : runs) exits_[component].absorb(exit);
    }
  }

  Exit follow_lists(Index first, Index last) {
    Exit exit;
    const Index own = component_[first];
    for (Index object = first; object < last; ++object) {
      Neighbour& lead = lead_[object];
      if (lead.id != kNone && component_[lead.id] == own) {
        const double floor = std::max(lead.distance, lists_.floor(object));
        const Span<const Neighbour> list = lists_.of(object);
        const Neighbour* next = std::find_if(list.begin(), list.end(), [&](const Neighbour& other) {
          return other.id == kNone || component_[other.id] != own;
        });
        lead = next == list.end() ? Neighbour{kNone, floor} : *next;
      }
      exit.absorb(exit_from(object));
    }
    return exit;
  }

  // Searches from the objects whose floor leaves room for an edge shorter than `limit`.
  Exit search_run(Index first, Index last, double limit) {
    constexpr Index kBlock = ForeignSearch::kBlock;
    Exit exit;
    Index cleared_block = kNone;
    double clearance = 0;
    for (Index object = first; object < last; ++object) {
      Neighbour& lead = lead_[object];
      if (lead.id != kNone || lead.distance >= limit) continue;
      const Index block = object / kBlock * kBlock;
      if (block != cleared_block) {
        cleared_block = block;
        clearance = block >= first && block + kBlock <= last ? search_->clearance(block) : 0;
      }
      if (clearance >= limit) {
        lead.distance = clearance;
        continue;
      }
      lead = search_->nearest_foreign(object, limit);
      if (lead.id == kNone) continue;
      exit.edge = {object, lead.id, lead.distance};
      limit = lead.distance;
    }
    return exit;
  }

  // Takes each proven exit. Exits can close a cycle only if all on it are equally long, and then
  // any one may be dropped. Returns whether any was taken.
  bool join() {
    const Index count = count_of(exits_);
    const Index before = count_of(edges_);
    UnionFind joined(count);
    for (Index from = 0; from < count; ++from) {
      const Exit& exit = exits_[from];
      if (exit.edge.a == kNone || exit.edge.height > exit.doubt) continue;
      const Index a = joined.find(from);
      const Index b = joined.find(component_[exit.edge.b]);
      if (a == b) continue;
      joined.attach(std::max(a, b), std::min(a, b));
      edges_.push_back(exit.edge);
    }
    std::vector<Index> renamed(count);
    Index left = 0;
    for (Index old = 0; old < count; ++old) {
      const Index root = joined.find(old);
      renamed[old] = root == old ? left++ : renamed[root];
    }
    context_.parallel_each(n_, 1, [&](Index i) { component_[i] = renamed[component_[i]]; });
    exits_.assign(left, Exit());
    context_.advance(count - left);
    return count_of(edges_) > before;
  }

  const Shortlists& lists_;
  ForeignSearch* search_;
  Context& context_;
  Index n_;
  std::vector<Index> component_;
  // Each object's nearest in another component, or kNone and a floor under its distance.
  std::vector<Neighbour> lead_;
  std::vector<Exit> exits_;
  std::vector<std::vector<std::pair<Index, Exit>>> runs_;
  Merges edges_;
};

}  // namespace

Merges span(const Shortlists& lists, ForeignSearch* search, Context& context) {
  return Boruvka(lists, search, context).run();
}

}  // namespace hk
