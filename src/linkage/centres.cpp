#include "linkage/centres.h"

#include "linkage/centre.h"
#include "simd/loops.h"

namespace hk {

bool Centres::suffice(Linkage linkage, Measure measure) {
  return measure.squared() || (is(linkage, LinkageTraits::kMean) && measure.complement());
}

Centres::Centres(const Rows& rows, std::vector<Index> objects, std::vector<double> weights,
                 Linkage linkage, Measure measure, LowerBounds* bounds, Context& context)
    : rows_(rows),
      objects_(std::move(objects)),
      linkage_(linkage),
      measure_(measure),
      context_(context),
      bounds_(bounds),
      moved_(objects_.size()),
      weight_(std::move(weights)),
      variance_(objects_.size()),
      shift_(objects_.size()),
      no_shift_(rows.dimension()) {}

double Centres::squared_distance(Index a, Index b) const {
  const double* x = row(a);
  const double* y = row(b);
  const double* x_shift = shift(a);
  const double* y_shift = shift(b);
  return vectorised(context_.wide_vectors(), [&](auto target) HK_KERNEL {
    return sum_values<Vec<decltype(target)>>(rows_.dimension(), [=](auto at) HK_KERNEL {
      const auto difference = centre_difference(at(x), at(x_shift), at(y), at(y_shift));
      return difference * difference;
    });
  });
}

double Centres::distance(Index a, Index b) const {
  const double square = squared_distance(a, b);
  if (is_ward(linkage_)) return square * Ward::factor(weight_[a], weight_[b]);
  if (measure_.squared()) return square;
  return measure_.from_reduced(square + (variance_[a] + variance_[b]));
}

void Centres::measure(Index cluster, Span<const Index> others, double /*limit*/, double* out,
                      int /*worker*/) {
  for (const Index other : others) {
    __builtin_prefetch(row(other));
    __builtin_prefetch(shift(other));
  }
  for (const Index other : others) *out++ = distance(cluster, other);
}

void Centres::merge(Index keep, Index gone, double /*height*/) {
  const double share = share_of_second(linkage_, weight_[keep], weight_[gone]);
  if (!measure_.squared()) {
    variance_[keep] =
        union_variance(variance_[keep], variance_[gone], squared_distance(keep, gone), share);
  }
  shift_[keep].resize(rows_.dimension());
  double* own = shift_[keep].data();
  const double* x = row(keep);
  const double* y = row(gone);
  const double* other = shift(gone);
  vectorised(context_.wide_vectors(), [&](auto target) HK_KERNEL {
    for_each_value<Vec<decltype(target)>>(rows_.dimension(), [=](auto at) HK_KERNEL {
      at.put(own, at(own) + share * centre_difference(at(x), at(own), at(y), at(other)));
    });
  });
  weight_[keep] += std::exchange(weight_[gone], 0);
  moved_[keep] = 1;
  moved_[gone] = 0;
  shift_[gone] = std::vector<double>();
}

void Centres::update_bounds(Index cluster) {
  bounds_->place(cluster, row(cluster), shift(cluster), variance_[cluster]);
  moved_[cluster] = 0;
}

void Centres::update_bounds() {
  std::vector<Index> moved;
  for (Index i = 0; i < count_of(moved_); ++i) {
    if (moved_[i] != 0) moved.push_back(i);
  }
  context_.parallel_each(count_of(moved), 100 + 4.0 * rows_.dimension(),
                         [&](Index i) { update_bounds(moved[i]); });
}

}  // namespace hk
