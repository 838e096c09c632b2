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

// Reduces value(at), over members begin to end - 1 of `groups`, into totals by group. `group` is
// that of the first, and both `value` and `by_group` start there.
template <class Rule, class Value>
void reduce_groups(const Groups& groups, Index group, Index begin, Index end, double* by_group,
                   bool wide, Value value) {
  const Index* start = groups.start.data() + group;
  const Index left = groups.size() - group;
  vectorised(wide, [=](auto target) HK_KERNEL {
    using V = Vec<decltype(target)>;
    const auto combine = [](const auto& x, const auto& y) HK_KERNEL { return Rule::combine(x, y); };
    for (Index g = 0, member = begin; member < end;) {
      const Offset from = member - begin;
      // Groups are mostly in order of size, so single members come in runs.
      if (g + V::kLanes <= left && member + V::kLanes <= end &&
          start[g + V::kLanes] == member + V::kLanes) {
        combine(V::load(by_group + g), value(At<V>{from})).store(by_group + g);
        g += V::kLanes;
        member += V::kLanes;
        continue;
      }
      const Index last = std::min(end, start[g + 1]);
      by_group[g] = combine(by_group[g], reduce_values<V>(last - member, Rule::kEmpty, combine,
                                                          [=](auto at) HK_KERNEL {
                                                            return value(decltype(at){from + at.i});
                                                          }));
      ++g;
      member = last;
    }
  });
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
