// One fit of distinct rows, as the engines that read rows see it.
#pragma once

#include <vector>

#include "engine/neighbour_passes.h"
#include "engine/request.h"
#include "metric/points.h"

namespace hk {

struct RowJob {
  const Rows& rows;
  Measure measure;
  const Request& request;
  // If it is above 0, an engine gives up when a decision comes within this ratio of a tie.
  double margin;
  Context& context;

  // Gives squares if the linkage works on them.
  Measure working_measure() const {
    Measure working = measure;
    if (request.on_squares()) working.form = Form::kSquaredChord;
    return working;
  }

  Points points() const { return {rows, working_measure(), context.wide_vectors()}; }

  Passes passes_over(const std::vector<Index>& objects) const {
    return {rows,
            objects,
            gather(request.weights, objects),
            working_measure(),
            request.linkage,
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

  void from_squared_chords(Merges& merges) const {
    context.parallel_each(count_of(merges), 3, [&](Index i) {
      merges[i].height = measure.from_squared_chord(merges[i].height);
    });
  }
};

}  // namespace hk
