#include "analysis/assign.h"

#include "simd/loops.h"

namespace hk {

void assign(const Crossing& crossing, Span<const Index> rows, const Members& members,
            const Pricing& pricing, bool runner_up, Context& context,
            const std::function<void(Index, const Assignment&)>& keep) {
  const Index groups = members.groups();
  const double* scale = pricing.scale.data();
  const double* shift = pricing.shift.data();
  const auto choose_group = [&](Index i, const double* totals, int) {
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
  pass_over_groups(crossing, rows, members, pricing.reduction, context, choose_group);
}

}  // namespace hk
