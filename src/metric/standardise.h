// What the angular metrics do to a row before they compare it. No value may be missing.
#pragma once

#include "base/types.h"

namespace hk {

// Any two points lie on a line, so a correlation needs three.
constexpr Index kFewestShared = 3;

// Centres `values` if asked, and gives them length one. False if they have no direction.
bool make_unit(Span<double> values, bool centre, bool wide);

// Writes twice the rank of each value, where ties get their mean rank, by counting. False unless
// all values are whole numbers from 0 to `most`, as ranks and ratings are. O(values + most).
bool count_doubled_ranks(Span<const double> values, Index most, Index* ranks);

}  // namespace hk
