#include "linkage/centres.h"

#include "simd/loops.h"

#include "linkage/centre.h"

namespace hk {

bool Centres::suffice(Linkage linkage, Measure measure) {
  return measure.squared() || (is(linkage, LinkageTraits::kMean) && measure.complement());
}

Centres::Centres(const Rows& rows, std::vector<Index> objects, std::vector<double> weights,
                 Linkage linkage, Measure measure, Context& context)
    : rows_(rows),
      objects_(std::move(objects)),
      linkage_(linkage),
      measure_(measure),
      context_(context),
      precision_(LowerBounds::suits(rows, objects_, measure, context) ? Precision::kSingle
                                                                      : Precision::kDouble),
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
  return measure_.from_squared_chord(square + (variance_[a] + variance_[b]));
}

void Centres::measure(Index cluster, Span<const Index> others, double* out, int /*worker*/) {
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
  shift_[gone] = std::vector<double>();
}

std::vector<Index> Centres::clusters() const {
  std::vector<Index> result;
  for (Index i = 0; i < count_of(weight_); ++i) {
    if (weight_[i] > 0) result.push_back(i);
  }
  return result;
}

LowerBounds Centres::lower_bounds(const std::vector<Index>& clusters) const {
  LowerBounds result(rows_, gather(objects_, clusters), measure_, context_, precision_);
  context_.parallel_each(count_of(clusters), 2.0 * rows_.dimension(), [&](Index i) {
    if (!shift_[clusters[i]].empty()) place(result, i, clusters[i]);
  });
  return result;
}

void Centres::place(LowerBounds& lower_bounds, Index point, Index cluster) const {
  lower_bounds.place(point, row(cluster), shift(cluster), variance_[cluster]);
}

}  // namespace hk
