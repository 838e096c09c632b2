// How far a series that lacks some days, such as a late listing, is from the centres of groups.
//
// Correlations differ from year to year, so a group's scatter over the whole window says little
// about those days. Each member is therefore ranked and standardised again on just the days that
// the new series has, and the centre is their mean on each of them.
#pragma once

#include "analysis/group_pass.h"
#include "analysis/panel.h"
#include "metric/metric.h"

namespace hk {

// Writes squared distances, with a column of `others.series` for each group; NaN where too few
// days are shared. `measure` is Euclidean or angular. Under Spearman, the panels are left as ranks.
// O(days) for each pair of a member and another series.
void distances_to_centres(Panel series, const Members& members, Panel others, Measure measure,
                          double* out, Context& context);

}  // namespace hk
