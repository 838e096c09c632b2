#include "engine/centres.h"

#include <algorithm>

#include "driver/generic.h"
#include "driver/reciprocal.h"
#include "search/list_search.h"
#include "search/scan_search.h"

namespace hk {
namespace {

// Each neighbour pass costs less than the last, so short lists do best.
constexpr Index kReciprocalLength = 12;
constexpr Index kScanLength = 8;

}  // namespace

Merges merge_by_centres(const Passes& passes, Index scan_up_to, Context& context) {
  Centres centres = passes.centres();
  Merges merges;
  for (bool reciprocal = is_reducible(passes.linkage());;) {
    const std::vector<Index> clusters = centres.clusters();
    const Index count = count_of(clusters);
    if (count == 1) return merges;
    reciprocal = reciprocal && count > scan_up_to;
    const Index length = std::min(count - 1, reciprocal ? kReciprocalLength : kScanLength);
    const NeighbourLists lists = passes.centre_lists(centres, merges, length);
    if (!reciprocal) {
      context.begin_stage("Merging", count);
      ScanSearch search(centres, clusters, lists, context);
      append_merges(merges, merge_generic(search, 1, 0, context).merges, clusters, context);
      return merges;
    }
    const auto search = list_search(lists, centres, clusters, {passes.linkage(), true}, context);
    const Merges more = merge_reciprocal(*search, 1, clusters, context);
    merges.insert(merges.end(), more.begin(), more.end());
    reciprocal = count_of(more) > count / 6;
  }
}

}  // namespace hk
