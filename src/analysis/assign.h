// The cheapest group for each of some objects.
#pragma once

#include "analysis/group_pass.h"

namespace hk {

// The cost of group g is scale[g] * (total - shift[g]), where the total is the reduction of
// the distances to its members.
struct CostRule {
  Reduction reduction;
  Span<const double> scale;
  Span<const double> shift;
};

// A member whose distance is missing is passed over, and so is a group of such members. A tie goes
// to the first.
struct Assignment {
  Index group = kNone;
  Index runner_up = kNone;
  double cost = kInfinity;
  double runner_up_cost = kInfinity;
};

// Calls keep(i, assignment) for each row, from any thread. The runner-up is found only if wanted.
void assign(const Crossing& crossing, Span<const Index> rows, const Members& members,
            const CostRule& rule, bool runner_up, Context& context,
            const std::function<void(Index, const Assignment&)>& keep);

// The mean distance from each row to the members of its own group, or infinity if none can be
// measured. The first counts[0] rows belong to group 0, and so on.
std::vector<double> mean_distances(const Crossing& crossing, Span<const int> counts,
                                   const Members& members, Context& context);

}  // namespace hk
