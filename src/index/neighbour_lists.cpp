#include "index/neighbour_lists.h"

namespace hk {

void NeighbourLists::absorb(Index object, Span<const Neighbour> sorted) {
  Neighbour* list = &entries_[Offset{object} * length_];
  const Nearer nearer{object};
  // How many of each make the list. They are then merged from the far end, in place.
  Offset old = 0;
  Offset added = 0;
  while (old + added < length_) {
    ++(added < sorted.size() && nearer(sorted[added], list[old]) ? added : old);
  }
  for (Offset place = length_ - 1; added > 0; --place) {
    list[place] =
        old > 0 && nearer(sorted[added - 1], list[old - 1]) ? list[--old] : sorted[--added];
  }
}

}  // namespace hk
