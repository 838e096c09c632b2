// Each object's few nearest neighbours, and the sweep over all pairs that finds them.
#pragma once

#include "engine/rounds.h"
#include "metric/pair_source.h"

namespace hk {

class Shortlists {
 public:
  // Every list must then be written.
  Shortlists(Index n, Index length) : length_(length), entries_(Offset{n} * length) {}
  // Lists start full of placeholders, at infinite distance and with id kNone.
  Shortlists(Index n, Index length, Context& context) : Shortlists(n, length) {
    context.parallel_each(n, 2.0 * length, [&](Index i) {
      std::fill_n(&entries_[Offset{i} * length], length, Neighbour());
    });
  }

  Index size() const { return static_cast<Index>(entries_.size() / length_); }
  Index length() const { return length_; }
  // Nearest first. Offers fall in place under the tie rule.
  Span<const Neighbour> of(Index object) const {
    return {&entries_[Offset{object} * length_], length_};
  }
  Span<Neighbour> writable(Index object) { return {&entries_[Offset{object} * length_], length_}; }
  // No object off the list is nearer than this.
  double floor(Index object) const { return of(object)[length_ - 1].distance; }

  // Gives an empty list a floor: it then takes no offer beyond `distance`.
  void cap(Index object, double distance) {
    std::fill_n(&entries_[Offset{object} * length_], length_, Neighbour{kNone, distance});
  }

  // The outcome does not depend on the order of the offers.
  void offer(Index object, Index other, double distance) {
    Neighbour* list = &entries_[Offset{object} * length_];
    Index place = length_ - 1;
    if (!list[place].loses_to(other, distance, object)) return;
    for (; place > 0 && list[place - 1].loses_to(other, distance, object); --place) {
      list[place] = list[place - 1];
    }
    list[place] = {other, distance};
  }

  // Offers a whole list, which is in order.
  void absorb(Index object, Span<const Neighbour> sorted);

 private:
  Index length_;
  Buffer<Neighbour> entries_;
};

// One pass over the pairs. Throws for a missing distance.
Shortlists sweep(const TileSource& source, Index length, Share share, Context& context);

}  // namespace hk
