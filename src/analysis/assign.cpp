#include "analysis/assign.h"

#include <cmath>

#include "simd/loops.h"

namespace hk {
namespace {

// The total of one group over the members that can be measured, which stand for the rest. NaN if
// there is none.
double total_without_missing(const Crossing& crossing, Index row, const Members& members,
                             Index group, Reduction reduction) {
  const Index first = members.start[group];
  std::vector<double> distances(members.start[group + 1] - first);
  crossing.block({&row, 1}, {&members.objects[first], count_of(distances)}, distances.data());
  double extreme = kNaN;
  double sum = 0;
  double measured = 0;
  double mass = 0;
  for (Index m = 0; m < count_of(distances); ++m) {
    mass += members.mass[first + m];
    if (std::isnan(distances[m])) continue;
    extreme = reduction == Reduction::kLeast ? std::fmin(extreme, distances[m])
                                             : std::fmax(extreme, distances[m]);
    sum += members.mass[first + m] * distances[m];
    measured += members.mass[first + m];
  }
  return reduction == Reduction::kSum ? sum / measured * mass : extreme;
}

}  // namespace

void assign(const Crossing& crossing, Span<const Index> rows, const Members& members,
            const CostRule& rule, bool runner_up, Context& context,
            const std::function<void(Index, const Assignment&)>& keep) {
  const Index groups = members.groups();
  const double* scale = rule.scale.data();
  const double* shift = rule.shift.data();
  const auto choose_group = [&](Index i, const double* totals, int) {
    std::vector<double> mended;
    const bool complete = vectorised(context.wide_vectors(), [&](auto target) HK_KERNEL {
      return !std::isnan(
          sum_values<Vec<decltype(target)>>(groups, [=](auto at) HK_KERNEL { return at(totals); }));
    });
    for (Index group = 0; !complete && group < groups; ++group) {
      if (!std::isnan(totals[group])) continue;
      if (mended.empty()) mended.assign(totals, totals + groups);
      totals = mended.data();
      mended[group] = total_without_missing(crossing, rows[i], members, group, rule.reduction);
      context.checkpoint();
    }
    Assignment best;
    vectorised(context.wide_vectors(), [&](auto target) HK_KERNEL {
      using V = Vec<decltype(target)>;
      const auto cost = [=](auto at) HK_KERNEL { return at(scale) * (at(totals) - at(shift)); };
      const Least least = first_least<V>(groups, cost);
      if (least.value < kInfinity) best = {least.place, kNone, least.value};
      for (Index group = 0; runner_up && group < groups; ++group) {
        if (group == best.group || !(cost(At<double>{group}) < best.runner_up_cost)) continue;
        best.runner_up = group;
        best.runner_up_cost = cost(At<double>{group});
      }
    });
    keep(i, best);
  };
  pass_over_groups(crossing, rows, members, rule.reduction, context, choose_group);
}

}  // namespace hk
