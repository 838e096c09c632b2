// What the angular metrics do to a row before they compare it.
#pragma once

#include <vector>

#include "base/sort.h"

namespace hk {

// Any two points lie on a line, so a correlation needs three.
constexpr Index kFewestShared = 3;

// Centres `values` if asked, and gives them length one. None may be missing. False if they have no
// direction.
bool make_unit(Span<double> values, bool centre, bool wide);

// Ranks values, and keeps its working space from one call to the next.
class Ranker {
 public:
  // Writes twice the rank of each value, or 0 where it is missing. Ties get their mean rank, which
  // doubling keeps whole. Whole numbers from 0 to `most` are ranked fastest.
  void operator()(Span<const double> values, Index most, Index* ranks);

 private:
  std::vector<Keyed> sorted_;
  std::vector<Keyed> spare_;
};

}  // namespace hk
