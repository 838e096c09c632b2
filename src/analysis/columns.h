// What R needs to know of each column before it trusts a table.
#pragma once

#include "base/types.h"

namespace hk {

struct ColumnSummary {
  Index count;  // of values that are not missing
  bool infinite;
  double low;
  double sd;  // exactly 0 for a constant column, and safe from overflow
};

ColumnSummary summarise(Span<const double> column, bool wide);

// False if no row or column is wholly missing, and no column could be a numbering of the rows.
bool may_hold_debris(MatrixView table);

}  // namespace hk
