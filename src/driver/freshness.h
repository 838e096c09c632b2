// Whether the nearest neighbour that a cluster last found still stands. Time is counted in merges.
#pragma once

#include <algorithm>

#include "base/context.h"

namespace hk {

class Freshness {
 public:
  Freshness(Index clusters, Context& context) : times_(context.repeat(clusters, Times())) {}

  void note_search(Index cluster, Index now) { times_[cluster].searched = now; }
  void note_merge(Index a, Index b, Index now) { times_[a].changed = times_[b].changed = now; }
  // Whether `cluster` has an answer, `nearest`, and neither has merged since it was found.
  bool stands(Index cluster, Index nearest) const {
    return nearest != kNone &&
           times_[cluster].searched >= std::max(times_[cluster].changed, times_[nearest].changed);
  }
  void prefetch(Index cluster) const { __builtin_prefetch(&times_[cluster]); }

 private:
  struct Times {
    Index searched = 0;
    Index changed = 0;
  };

  Array<Times> times_;
};

}  // namespace hk
