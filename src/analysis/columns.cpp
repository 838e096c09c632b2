#include "analysis/columns.h"

#include <algorithm>
#include <cfloat>

#include "simd/loops.h"

namespace hk {

ColumnSummary summarise(Span<const double> column, bool wide) {
  const double* x = column.data();
  const Offset n = column.size();
  return vectorised(wide, [&](auto target) HK_KERNEL {
    using V = Vec<decltype(target)>;
    // greater() gives its second argument for NaN, so missing values add nothing to these sums.
    const auto sum = [&](auto value) HK_KERNEL {
      return sum_values<V>(n, [=](auto at) HK_KERNEL { return greater(value(at), 0.0); });
    };
    const double low = least_value<V>(n, [=](auto at) HK_KERNEL { return at(x); });
    const double high = -least_value<V>(n, [=](auto at) HK_KERNEL { return 0.0 - at(x); });
    const double count =
        sum([=](auto at) HK_KERNEL { return lesser(1.0, magnitude(at(x)) + 1.0); });
    ColumnSummary summary{static_cast<Index>(count), low == -kInfinity || high == kInfinity, low,
                          0};
    if (summary.infinite || !(low < high)) return summary;
    const double unit = 1 / std::max({-low, high, DBL_MIN});
    const auto above = [=](auto at) HK_KERNEL { return at(x) * unit - low * unit; };
    const double mean = sum(above) / count;
    const double squares =
        sum([=](auto at) HK_KERNEL { return (above(at) - mean) * (above(at) - mean); });
    summary.sd = root(squares / (count - 1)) / unit;
    return summary;
  });
}

bool may_hold_debris(MatrixView table) {
  const auto has_empty_row = [](MatrixView view) {
    for (Index row = 0; row < view.rows; ++row) {
      Index column = 0;
      while (column < view.columns && std::isnan(view(row, column))) ++column;
      if (column == view.columns) return true;
    }
    return false;
  };
  const auto starts_as_numbering = [&](Index column) {
    for (Index row = 0; row < std::min(table.rows, 200); ++row) {
      const double value = table(row, column);
      if (value != std::floor(value)) return false;
      for (Index before = 0; before < row; ++before) {
        if (table(before, column) == value) return false;
      }
    }
    return true;
  };
  const std::vector<Index> columns = sequence(table.columns);
  return has_empty_row(table) || has_empty_row(table.transposed()) ||
         std::any_of(columns.begin(), columns.end(), starts_as_numbering);
}

}  // namespace hk
