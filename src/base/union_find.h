// Disjoint sets with path halving. The caller chooses which root survives.
#pragma once

#include "base/context.h"

namespace hk {

class UnionFind {
 public:
  UnionFind(Index n, Context& context) : parent_(context.sequence(n)) {}

  Index find(Index item) {
    while (parent_[item] != item) item = parent_[item] = parent_[parent_[item]];
    return item;
  }
  void attach(Index root, Index new_root) { parent_[root] = new_root; }
  // Numbers the sets 0, 1, ... and gives each item its number. Every parent must be a lower item.
  Array<Index> take_numbers() {
    for (Index item = 0, sets = 0; item < count_of(parent_); ++item) {
      const Index parent = std::exchange(parent_[item], sets);
      sets += static_cast<Index>(parent == item);
      parent_[item] = parent_[parent];
    }
    return std::move(parent_);
  }

 private:
  Array<Index> parent_;
};

}  // namespace hk
