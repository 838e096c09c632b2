#include "metric/standardise.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "simd/loops.h"

namespace hk {

bool make_unit(Span<double> values, bool centre, bool wide) {
  double* x = values.data();
  const Offset count = values.size();
  return vectorised(wide, [&](auto target) HK_KERNEL {
    using V = Vec<decltype(target)>;
    const double low = least_value<V>(count, [&](auto at) HK_KERNEL { return at(x); });
    const double high = -least_value<V>(count, [&](auto at) HK_KERNEL { return 0.0 - at(x); });
    const double largest = std::max(-low, high);
    if (centre ? low == high : largest == 0) return false;
    // A power of two keeps the squares in range and changes no digit.
    const double scale = std::ldexp(1.0, -std::max(std::ilogb(largest), DBL_MIN_EXP));
    for_each_value<V>(count, [&](auto at) HK_KERNEL { at.put(x, at(x) * scale); });
    // The second round takes out what rounding left of a large mean.
    for (int round = 0; centre && round < 2; ++round) {
      const double mean = sum_values<V>(count, [&](auto at) HK_KERNEL { return at(x); }) /
                          static_cast<double>(count);
      for_each_value<V>(count, [&](auto at) HK_KERNEL { at.put(x, at(x) - mean); });
    }
    const double shrink =
        1 / root(sum_values<V>(count, [&](auto at) HK_KERNEL { return at(x) * at(x); }));
    for_each_value<V>(count, [&](auto at) HK_KERNEL { at.put(x, at(x) * shrink); });
    return true;
  });
}

bool count_doubled_ranks(Span<const double> values, Index most, Index* ranks) {
  const Index p = count_of(values);
  std::vector<Index> table(most + 1);
  for (Index column = 0; column < p; ++column) {
    const double value = values[column];
    if (!(value >= 0 && value <= most)) return false;
    const auto whole = static_cast<Index>(value);
    if (whole != value) return false;
    ++table[ranks[column] = whole];
  }
  // Each count becomes the doubled rank of its value.
  Index total = 1;
  for (Index& count : table) {
    const Index before = std::exchange(total, total + count);
    count = before + total - 1;
  }
  for (Index& rank : Span<Index>(ranks, p)) rank = table[rank];
  return true;
}

}  // namespace hk
