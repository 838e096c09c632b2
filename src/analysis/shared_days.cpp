#include "analysis/shared_days.h"

#include <algorithm>
#include <cmath>

#include "analysis/series.h"
#include "metric/standardise.h"

namespace hk {
namespace {

// One series at a time, as the measure sees it on some of the days.
class Restriction {
 public:
  Restriction(Span<const double> model, Measure measure, bool wide)
      : measure_(measure), wide_(wide) {
    for (Index day = 0; day < model.size(); ++day) {
      if (!std::isnan(model[day])) days_.push_back(day);
    }
    values_.resize(days_.size());
    places_.resize(days_.size());
    ranks_.resize(days_.size());
  }

  Index days() const { return count_of(days_); }

  // Calls use(place, value) for each of the days that `series` has, unless they tell too little.
  template <class Use>
  void visit(Span<const double> series, Use use) {
    Index count = 0;
    for (Index place = 0; place < days(); ++place) {
      const double value = values_[count] = series[days_[place]];
      places_[count] = place;
      count += static_cast<Index>(!std::isnan(value));
    }
    if (count < (measure_.centred() ? kFewestShared : 1)) return;
    const Span<double> present(values_.data(), count);
    if (measure_.metric == Metric::kSpearman) {
      count_doubled_ranks(present, count_of(series), ranks_.data());
      std::copy_n(ranks_.begin(), count, present.begin());
    }
    if (measure_.angular() && !make_unit(present, measure_.centred(), wide_)) return;
    // A unit vector over fewer days has larger entries.
    const double scale = measure_.angular() ? std::sqrt(count / static_cast<double>(days())) : 1;
    for (Index i = 0; i < count; ++i) use(places_[i], present[i] * scale);
  }

 private:
  Measure measure_;
  bool wide_;
  std::vector<Index> days_;
  std::vector<double> values_;
  std::vector<Index> places_;
  std::vector<Index> ranks_;
};

double distance_to_centre(Panel series, const Members& members, Index group,
                          Span<const double> other, Measure measure, Context& context) {
  Restriction restriction(other, measure, context.wide_vectors());
  struct Mean {
    double sum, mass;
  };
  std::vector<Mean> centre(restriction.days());
  for (Index m = members.start[group]; m < members.start[group + 1]; ++m) {
    restriction.visit(series[members.objects[m]],
                      [out = centre.data(), mass = members.mass[m]](Index place, double value) {
                        out[place] = {out[place].sum + mass * value, out[place].mass + mass};
                      });
    if (m % 64 == 0) context.checkpoint();
  }
  double squares = 0;
  Index shared = 0;
  restriction.visit(other, [&](Index place, double value) {
    if (centre[place].mass == 0) return;
    const double difference = value - centre[place].sum / centre[place].mass;
    squares += difference * difference;
    ++shared;
  });
  // As in dist(), the days that were compared stand for all.
  return shared == 0 ? kNaN
                     : squares / shared * (measure.angular() ? restriction.days() : series.days);
}

}  // namespace

void distances_to_centres(Panel series, const Members& members, Panel others, Measure measure,
                          double* out, Context& context) {
  if (measure.metric == Metric::kSpearman) {
    rank_each(series, context);
    rank_each(others, context);
  }
  context.begin_stage("Assigning series", count_of(members.objects));
  // A group at a time, so that its members stay in the cache.
  for (Index group = 0; group < members.groups(); ++group, out += others.series) {
    const Index size = members.start[group + 1] - members.start[group];
    context.parallel_each(others.series, 3.0 * size * (series.days + 1), [&](Index j) {
      out[j] = distance_to_centre(series, members, group, others[j], measure, context);
    });
    context.advance(size);
  }
}

}  // namespace hk
