// The three steps from distances between members to distances between groups.
#pragma once

#include "linkage/partition.h"
#include "metric/pair_source.h"
#include "simd/loops.h"

namespace hk {

// Reduces one member's distances into totals[column - begin], which run over the other members.
template <class Rule>
void reduce_segment(const Segment& segment, double mass, const double* masses, Index begin,
                    double* totals, bool wide) {
  const double* values = segment.values;
  masses += segment.begin;
  totals += segment.begin - begin;
  vectorised(wide, [&](auto target) HK_KERNEL {
    for_each_value<Vec<decltype(target)>>(segment.size(), [=](auto at) HK_KERNEL {
      at.put(totals, Rule::combine(at(totals), Rule::term(mass, at(masses), at(values))));
    });
  });
}

// Reduces totals by member into totals by group, and empties them.
template <class Rule>
void reduce_groups(Span<double> by_member, const Index* group_of, Index first_group,
                   double* by_group) {
  for (Offset k = 0; k < by_member.size(); ++k) {
    double& total = by_group[group_of[k] - first_group];
    total = Rule::combine(total, std::exchange(by_member[k], Rule::kEmpty));
  }
}

// Turns the totals of a cluster with groups begin to end - 1 into distances.
template <class Rule>
void finish_line(const Bulk own, const Groups& groups, Index begin, Index end, double* totals,
                 bool wide) {
  const double* mass = groups.total_mass.data() + begin;
  const double* inner = groups.inner.data() + begin;
  vectorised(wide, [&](auto target) HK_KERNEL {
    for_each_value<Vec<decltype(target)>>(end - begin, [=](auto at) HK_KERNEL {
      at.put(totals, Rule::finish(at(totals), own, at(mass), at(inner)));
    });
  });
}

}  // namespace hk
