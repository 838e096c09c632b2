#include "metric/dense_source.h"

#include <algorithm>

#include "metric/quick_points.h"

namespace hk {

std::unique_ptr<ComputedPairs> DenseSource::distances(Span<const Index> objects) const {
  return std::make_unique<Points>(rows_, objects, measure_, wide_);
}

std::unique_ptr<ComputedPairs> DenseSource::quick_distances(Span<const Index> objects,
                                                            Context& context) const {
  if (!has_bounds()) return distances(objects);
  return std::make_unique<QuickPoints>(rows_, objects, measure_, context);
}

std::unique_ptr<LowerBounds> DenseSource::lower_bounds(Span<const Index> objects,
                                                       Context& context) const {
  if (!has_bounds()) return nullptr;
  return std::make_unique<LowerBounds>(rows_, objects, measure_, context);
}

// Clumps that a sample this large misses hold too few pairs to matter.
bool DenseSource::has_tight_bounds(Context& context) const {
  constexpr Index kSample = 256;
  constexpr Index kTrials = 16;
  if (!has_bounds()) return false;
  const Index count = std::min(size(), kSample);
  const LowerBounds bounds(rows_, spread_over(size(), count), measure_, context);
  Index tight = 0;
  for (const Index own : spread_over(count, kTrials)) {
    bool loose = false;
    for (Index other = 0; other < count; ++other) {
      loose |= other != own && bounds.is_loose(bounds.whole().key(own, other), own, other);
    }
    tight += static_cast<Index>(!loose);
  }
  return 4 * tight >= 3 * kTrials;
}

}  // namespace hk
