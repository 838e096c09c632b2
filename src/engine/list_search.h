// Merges proven from the shortlists of one sweep (after Loewenstein et al. 2008).
//
// A cluster keeps a list of candidates and a floor under its distance to everything else. Under a
// reducible linkage the floor stays valid as others merge, and a union inherits one from its parts.
// A candidate whose distance is only a lower bound, as it is after a merge, is measured when it
// matters.
#pragma once

#include <vector>

#include "engine/shortlists.h"
#include "linkage/linkage.h"
#include "linkage/ruler.h"

namespace hk {

struct ListSettings {
  Linkage linkage;
  bool only_bounds;   // whether the lists hold lower bounds in place of distances
  double margin = 0;  // an answer with a rival within this relative margin counts as unproven
  Offset budget = 0;  // it stops once the ruler has done more work than this
};

// `clusters` names, in `ruler`, the cluster that each list belongs to. The merges use those names,
// and are applied to the ruler too.
Merges merge_on_lists(const Shortlists& lists, Ruler& ruler, const std::vector<Index>& clusters,
                      ListSettings settings, Context& context);

}  // namespace hk
