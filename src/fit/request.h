// What a caller asks of a fit.
#pragma once

#include <vector>

#include "linkage/linkage.h"

namespace hk {

class Farm;

// Tests and benchmarks may ask for one up to kLine, by its number. kSweeps then covers kCentres.
enum class Engine { kPlanned, kReplay, kSweeps, kKdTree, kLine, kPrim, kCentres };

struct Request {
  Linkage linkage;
  std::vector<double> weights;
  // Whether to treat distances as stats::hclust does. Its `members` leave the first distances as
  // they are, and it takes those of centroid and median to be squared already.
  bool drop_in = false;
  double memory = kInfinity;  // bytes to plan for
  Engine engine = Engine::kPlanned;
  Farm* farm = nullptr;

  // Whether the update formula applies to squared distances.
  bool on_squares() const {
    return linkage == Linkage::kWardD2 || (!drop_in && !is_reducible(linkage));
  }
  // Whether ties among n objects must fall as in stats.
  bool stats_ties(Index n) const { return drop_in || (n <= 2000 && engine == Engine::kPlanned); }
};

}  // namespace hk
