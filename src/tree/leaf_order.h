// The order of leaves, among all that a tree allows, with the least sum of distances between
// neighbours (Bar-Joseph, Gifford and Jaakkola 2001, doi:10.1093/bioinformatics/17.suppl_1.S22).
// O(n^3) time at worst, and 10 n^2 bytes.
#pragma once

#include <vector>

#include "metric/pair_source.h"
#include "tree/dendrogram.h"

namespace hk {

// Whether to swap the two children at each step. Leaf i is object objects[i] of `source`.
std::vector<char> optimal_swaps(const Dendrogram& tree, const PairSource& source,
                                const std::vector<Index>& objects, Context& context);

}  // namespace hk
