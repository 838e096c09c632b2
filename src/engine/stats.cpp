#include "engine/stats.h"

#include <algorithm>
#include <cmath>

#include "driver/stats_steps.h"
#include "linkage/adjusted.h"

namespace hk {

// Below this a height may have lost digits to underflow.
constexpr double kLeastSafe = 1e-280;

std::vector<double> first_weights(const Request& request) {
  return request.drop_in ? std::vector<double>() : ward_weights(request.linkage, request.weights);
}

bool lost_to_underflow(const Merges& merges, const PairSource& source) {
  return std::any_of(merges.begin(), merges.end(), [&](const Merge& merge) {
    return std::fabs(merge.height) < kLeastSafe && source.at(merge.a, merge.b) != 0;
  });
}

void take_roots(Merges& merges) {
  for (Merge& merge : merges) merge.height = std::sqrt(std::max(merge.height, 0.0));
}

Merges fit_as_stats(const PairSource& source, bool squared, const Request& request,
                    Context& context) {
  const bool wide = context.wide_vectors();
  const bool square = request.on_squares() && !squared;
  const std::vector<double> weights = first_weights(request);
  Merges merges;
  try {
    // Weights apply to the squares. Without any, squaring while copying spares a pass.
    const Adjusted adjusted(source, square && !weights.empty(), weights, wide);
    merges = merge_as_stats(adjusted, square && weights.empty(), request.weights,
                            {request.linkage, wide, false, false, request.beta}, 0, context)
                 .merges;
    if (square && lost_to_underflow(merges, source)) throw OutOfRange();
    if (request.on_squares()) take_roots(merges);
  } catch (const OutOfRange&) {
    merges = merge_as_stats(Adjusted(source, false, weights, wide, square), false, request.weights,
                            {request.linkage, wide, true, square, request.beta}, 0, context)
                 .merges;
    if (squared) take_roots(merges);
  }
  // Rounding can put a merge a hair below the one before it, which cutree() refuses.
  for (Index i = 1; is(request.linkage, LinkageTraits::kMonotone) && i < count_of(merges); ++i) {
    merges[i].height = std::max(merges[i].height, merges[i - 1].height);
  }
  return merges;
}

}  // namespace hk
