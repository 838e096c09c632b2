// Merges in exactly the order of stats::hclust, ties included, for any linkage.
//
// A cluster is labelled by its lowest object. Each row caches its lowest-labelled nearest
// neighbour among higher labels (Murtagh 1985):
//   1. The lowest row with the least cached distance, i, absorbs its neighbour j.
//   2. A row before i switches to i only if it is now strictly closer.
//   3. Row i, and each row that had cached i or j, looks for its nearest afresh.
// O(n^2) time in practice, on one triangle of distances.
#pragma once

#include <exception>
#include <vector>

#include "linkage/update.h"
#include "metric/triangle.h"
#include "tree/merges.h"

namespace hk {

// No update overflows while the sum of a row is below this.
constexpr double kLargestSafe = 1e280;

// The distances need Updater::careful.
struct OutOfRange : std::exception {};

// Works on a copy of `source`, or of its squares. Throws for a distance that is missing or minus
// infinity.
Attempt merge_as_stats(const TileSource& source, bool square, std::vector<double> weights,
                       const Updater& update, double margin, Context& context);

// Overwrites `matrix`, which must be writable.
Attempt merge_as_stats_in_place(Triangle& matrix, std::vector<double> weights,
                                const Updater& update, double margin, Context& context);

// The same, up to a height. It leaves the distances between the clusters that are left, in their
// order, as the last rows of `matrix`.
Merges merge_up_to(double highest, Triangle& matrix, std::vector<double> weights,
                   const Updater& update, Context& context);

}  // namespace hk
