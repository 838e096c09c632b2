// The cheapest group for each of some objects.
#pragma once

#include <algorithm>

#include "analysis/group_pass.h"

namespace hk {

// Every rule prices group g at scale[g] * (total - shift[g]), where the total is the reduction of
// the distances to its members.
struct Pricing {
  Reduction reduction;
  Span<const double> scale;
  Span<const double> shift;
};

// Where a price cannot be had, that group is passed over. A tie goes to the first.
struct Assignment {
  Index group = kNone;
  Index runner_up = kNone;
  double cost = kInfinity;
  double runner_up_cost = kInfinity;
};

// Calls keep(i, assignment) for each row, from any thread.
template <class Keep>
void assign(const Crossing& crossing, Span<const Index> rows, const Members& members,
            const Pricing& pricing, Context& context, Keep keep) {
  const auto choose_group = [&](Index i, const double* totals, int) {
    Assignment best;
    for (Index group = 0; group < members.groups(); ++group) {
      const double cost = pricing.scale[group] * (totals[group] - pricing.shift[group]);
      // Free of branches: which group wins is anyone's guess.
      const bool first = cost < best.cost;
      const Index second = cost < best.runner_up_cost ? group : best.runner_up;
      best.runner_up = first ? best.group : second;
      best.runner_up_cost = std::min(best.runner_up_cost, std::max(cost, best.cost));
      best.group = first ? group : best.group;
      best.cost = std::min(best.cost, cost);
    }
    keep(i, best);
  };
  pass_over_groups(crossing, rows, members, pricing.reduction, context, choose_group);
}

}  // namespace hk
