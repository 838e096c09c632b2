#include "engine/prim.h"

#include <algorithm>

#include "simd/loops.h"

namespace hk {

Merges prim(const Triangle& distances, bool wide) {
  const Index n = distances.size();
  const double* d = distances.values();
  // The objects outside the tree, in order, with the start of each one's row and its distance.
  std::vector<Index> outside = sequence(n);
  std::vector<Offset> origin(n);
  std::vector<double> room(Offset{2} * n, kInfinity);
  double* nearest = room.data();
  double* fresh = nearest + n;
  for (Index row = 0; row < n; ++row) origin[row] = row_origin(n, row);
  Merges merges;
  merges.reserve(n - 1);
  vectorised(wide, [&](auto target) HK_KERNEL {
    using V = Vec<decltype(target)>;
    for (Index left = n - 1, place = 0; left > 0; --left) {
      const Index last = outside[place];
      const Offset own = origin[place];
      const auto close_gap = [&](auto* values) {
        std::copy(values + place + 1, values + left + 1, values + place);
      };
      close_gap(outside.data());
      close_gap(origin.data());
      close_gap(nearest);
      HK_UNROLL_4
      for (Index t = 0; t < place; ++t) fresh[t] = d[origin[t] + last];
      HK_UNROLL_4
      for (Index t = place; t < left; ++t) fresh[t] = d[own + outside[t]];
      const double check = sum_values<V>(left, [=](auto at) HK_KERNEL {
        at.put(nearest, lesser(at(fresh), at(nearest)));
        return at(fresh);
      });
      if (!std::isfinite(check)) return merges.clear();
      const auto value = [=](auto at) HK_KERNEL { return at(nearest); };
      const double height = least_value<V>(left, value);
      place = first_equal<V>(left, height, value);
      merges.push_back({last, outside[place], height});
    }
  });
  return merges;
}

}  // namespace hk
