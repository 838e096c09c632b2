#include "engine/centre_sweeps.h"

#include <algorithm>

#include "engine/heap.h"
#include "engine/list_search.h"
#include "engine/scan_search.h"

namespace hk {
namespace {

// Each sweep costs less than the last, so short lists do best.
constexpr Index kRoundsLength = 12;
constexpr Index kScanLength = 8;

}  // namespace

Merges sweep_centres(const Passes& passes, Index scan_up_to, Context& context) {
  Centres centres = passes.centres();
  Merges merges;
  for (bool in_rounds = is_reducible(passes.linkage());;) {
    const std::vector<Index> clusters = centres.clusters();
    const Index count = count_of(clusters);
    if (count == 1) return merges;
    in_rounds = in_rounds && count > scan_up_to;
    const Index length = std::min(count - 1, in_rounds ? kRoundsLength : kScanLength);
    const Shortlists lists = passes.sweep_centres(centres, merges, length);
    if (!in_rounds) {
      context.begin_stage("Merging", count);
      ScanSearch search(centres, clusters, lists, context);
      append_merges(merges, merge_in_order(search, 1, 0, context).merges, clusters, context);
      return merges;
    }
    const Merges more = merge_on_lists(lists, centres, clusters, {passes.linkage(), true}, context);
    merges.insert(merges.end(), more.begin(), more.end());
    in_rounds = count_of(more) > count / 6;
  }
}

}  // namespace hk
