// Sorting by a real key, in about linear time.
#pragma once

#include "base/context.h"
#include "base/types.h"

namespace hk {

struct Keyed {
  double key;
  Index item;

  bool operator<(const Keyed& other) const {
    return key < other.key || (key == other.key && item < other.item);
  }
};

// Sorts by key, then item. No key is NaN. `spare` is working space of the same length.
void sort_keyed(Span<Keyed> items, Keyed* spare);

// The same, on all threads.
void sort_keyed(Span<Keyed> items, Context& context);

}  // namespace hk
