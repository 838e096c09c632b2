// One fit of distinct objects, as the engines that compute their distances see it.
#pragma once

#include <vector>

#include "engine/neighbour_passes.h"
#include "engine/request.h"

namespace hk {

struct Job {
  const Source& source;
  // In which heights are reported. That of the source may give squares.
  Measure measure;
  const Request& request;
  // If it is above 0, an engine gives up when a decision comes within this ratio of a tie.
  double margin;
  Context& context;

  // For passes over the members of clusters.
  Reading member_reading() const {
    if (!source.has_tight_bounds(context)) return Reading::kDistances;
    const bool by_centres = seeks_farthest(request.linkage, source) && measure.euclidean();
    return by_centres ? Reading::kCentres : Reading::kBounds;
  }

  Passes passes(Reading reading, const std::vector<Index>& objects, Merges merges = {}) const {
    return {
        source,
        {request.linkage, reading, objects, gather(request.weights, objects), std::move(merges)},
        request.remote,
        context};
  }

  PassSettings pass_settings() const {
    // Only a matrix tells of every near tie. Those matter only for inputs whose matrix, and the
    // smaller one made from it, fit in this many bytes.
    constexpr double kRoomForTies = 64e6;
    return {request.linkage, margin, margin > 0 ? kRoomForTies : request.memory,
            request.stats_limit()};
  }

  void from_reduced(Merges& merges) const {
    context.parallel_each(count_of(merges), 3, [&](Index i) {
      merges[i].height = measure.from_reduced(merges[i].height);
    });
  }
};

}  // namespace hk
