// Disjoint sets with path halving. The caller chooses which root survives.
#pragma once

#include <vector>

#include "base/types.h"

namespace hk {

class UnionFind {
 public:
  explicit UnionFind(Index n) : parent_(sequence(n)) {}

  Index find(Index item) {
    while (parent_[item] != item) item = parent_[item] = parent_[parent_[item]];
    return item;
  }
  // Does not shorten paths, so that many threads may ask at once.
  Index peek(Index item) const {
    while (parent_[item] != item) item = parent_[item];
    return item;
  }
  void attach(Index root, Index new_root) { parent_[root] = new_root; }
  void prefetch(Index item) const { __builtin_prefetch(&parent_[item]); }

 private:
  std::vector<Index> parent_;
};

}  // namespace hk
