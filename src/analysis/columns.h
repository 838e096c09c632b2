// What R needs to know of each column before it trusts a table.
#pragma once

#include "base/types.h"

namespace hk {

struct ColumnSummary {
  Index count;  // of values that are not missing
  bool infinite;
  double low;
  double high;
  double sd;  // exactly 0 for a constant column, and safe from overflow
};

ColumnSummary summarise(Span<const double> column, bool wide);

// The root mean square of the steps from each value that is not missing to the next.
double step_size(Span<const double> column);

}  // namespace hk
