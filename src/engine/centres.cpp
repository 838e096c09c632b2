#include "engine/centres.h"

#include <algorithm>

#include "driver/generic.h"
#include "engine/list_rounds.h"
#include "search/scan_search.h"

namespace hk {
namespace {

// Longer lists last longer, but let more pairs through the first tier.
constexpr Index kLength = 8;

}  // namespace

void merge_by_centres(Passes& passes, Context& context) {
  const Linkage linkage = passes.progress().linkage;
  if (is_reducible(linkage)) {
    ListRounds rounds(passes, kLength, {linkage}, context);
    while (passes.count() > 1) rounds.run();
    return;
  }
  std::vector<Index> clusters = passes.clusters();
  const Index n = count_of(clusters);
  passes.arrange(clusters);
  const NeighbourLists lists = passes.neighbour_pass(clusters, {n, std::min(n - 1, kLength)});
  context.begin_stage("Merging", n);
  ScanSearch search(passes.centres(), clusters, lists, context);
  Merges merges;
  append_merges(merges, merge_generic(search, 1, 0, context).merges, clusters, context);
  passes.note(merges);
}

}  // namespace hk
