#include "index/pair_filter.h"

#include <algorithm>

namespace hk {

// One over Ward's factor is 1 / 2w + 1 / 2w'. With each share measured against the least weight,
// their sum is at most 1, so it serves for roots as well as for squares.
PairFilter::PairFilter(const LowerBounds& bounds, std::vector<Index> points,
                       std::vector<double> ward_weights, Context& context)
    : bounds_(bounds),
      points_(std::move(points)),
      ward_weights_(std::move(ward_weights)),
      shares_(size() + ShortPanels::kPanel, 0.5F),
      panels_(bounds.first_tier(), points_, context),
      wide_(context.wide_vectors()) {
  if (ward_weights_.empty()) return;
  // With less, the farthest reach would no longer cover every key.
  constexpr double kLeastShare = 0x1p-24;
  per_weight_ = 1 / *std::min_element(ward_weights_.begin(), ward_weights_.end());
  for (Index place = 0; place < size(); ++place) {
    shares_[place] =
        static_cast<float>(std::max(0.5 / (per_weight_ * ward_weights_[place]), kLeastShare));
  }
}

Index PairFilter::first_tier(Index top, Index bottom, const float* row_reach, Index begin,
                             Index end, const float* column_reach, Candidate* out) const {
  return vectorised(wide_, [&](auto target) HK_KERNEL {
    using F = Floats<decltype(target)>;
    const float* shares = shares_.data();
    Candidate* next = out;
    const auto test = [=, &next](Index r, Index first, const F& key) HK_KERNEL {
      const F reach = greater(F(row_reach[r]), F::load(column_reach + (first - begin)));
      unsigned passed = at_most(key, reach * (shares[top + r] + F::load(shares + first)));
      for (; __builtin_expect(passed != 0, 0); passed &= passed - 1) {
        *next++ = {top + r, first + lowest_bit(passed), key.raw[lowest_bit(passed)]};
      }
    };
    panels_.for_each_key<decltype(target)>(Span<const Index>(points_).slice(top, bottom), begin,
                                           end, test);
    return static_cast<Index>(next - out);
  });
}

void PairFilter::last_tier(Span<Candidate> pairs) const {
  const ShortRows& whole = bounds_.whole();
  if (&bounds_.first_tier() == &whole) return;
  // With no branch on their results, the pairs overlap while their rows are fetched.
  vectorised(wide_, [&](auto target) HK_KERNEL {
    for (Candidate& pair : pairs) {
      pair.key = whole.key<decltype(target)>(points_[pair.row], points_[pair.column]);
    }
  });
}

}  // namespace hk
