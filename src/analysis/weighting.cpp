#include "analysis/weighting.h"

#include <cfloat>
#include <cmath>
#include <vector>

#include "metric/standardise.h"
#include "simd/loops.h"

namespace hk {
namespace {

struct Scratch {
  Ranker ranker;
  std::vector<Index> ranks;
  std::vector<double> squares;
  std::vector<double> counts;
};

void divide_by_volatility(Span<double> y, double decay, Scratch& scratch, bool wide) {
  double* squares = scratch.squares.data();
  double* counts = scratch.counts.data();
  // Any unit gives the same result. This one keeps the squares in range.
  const double unit = 1 / std::max(DBL_MIN, vectorised(wide, [&](auto target) HK_KERNEL {
                                     return largest_magnitude<Vec<decltype(target)>>(y);
                                   }));
  double square = 0;
  double count = 0;
  for (Index day = 0; day < y.size(); ++day) {
    y[day] *= unit;
    if (!std::isnan(y[day])) {
      square = decay * square + y[day] * y[day];
      count = decay * count + 1;
    }
    // Until a series has moved, any divisor will do.
    squares[day] = square > 0 ? square : 1;
    counts[day] = count;
  }
  vectorised(wide, [&](auto target) HK_KERNEL {
    for_each_value<Vec<decltype(target)>>(y.size(), [=, x = y.data()](auto at) HK_KERNEL {
      at.put(x, at(x) * root(at(counts) / at(squares)));
    });
  });
}

// On the days that the series has.
double weighted_mean(Span<const double> y, const double* roots, bool wide) {
  return vectorised(wide, [&](auto target) HK_KERNEL {
    using V = Vec<decltype(target)>;
    const auto sum = [&](auto value) HK_KERNEL {
      return sum_values<V>(y.size(), [=, x = y.data()](auto at) HK_KERNEL {
        return where(is_number(at(x)), at(roots) * at(roots) * value(at(x)));
      });
    };
    return sum([](const auto& x) HK_KERNEL { return x; }) /
           sum([](const auto& /*x*/) HK_KERNEL { return 1.0; });
  });
}

void weigh_by_age(Span<double> y, const Weighting& weighting, Scratch& scratch, bool wide) {
  if (weighting.measure.traits().preparation == Preparation::kRankedUnit) {
    scratch.ranker(y, count_of(y), scratch.ranks.data());
    for (Index day = 0; day < y.size(); ++day) {
      if (scratch.ranks[day] > 0) y[day] = scratch.ranks[day];
    }
  }
  const double* roots = weighting.roots.data();
  const double mean = weighting.measure.centred() ? weighted_mean(y, roots, wide) : 0;
  vectorised(wide, [&](auto target) HK_KERNEL {
    for_each_value<Vec<decltype(target)>>(
        y.size(), [=, x = y.data()](auto at) HK_KERNEL { at.put(x, (at(x) - mean) * at(roots)); });
  });
}

}  // namespace

void weigh_series(ConstPanel series, const Weighting& weighting, Panel out, Context& context) {
  const bool wide = context.wide_vectors();
  const Index days = series.days;
  context.parallel_ranges(series.series, 3.0 * (days + 1), [&](Index first, Index last, int) {
    Scratch scratch{
        {}, std::vector<Index>(days), std::vector<double>(days), std::vector<double>(days)};
    for (Index s = first; s < last; ++s) {
      const Span<double> y = out[s];
      vectorised(wide, [&, x = series[s].data()](auto target) HK_KERNEL {
        for_each_value<Vec<decltype(target)>>(days, [&](auto at) HK_KERNEL {
          at.put(y.data(), weighting.market.empty() ? at(x) : at(x) - at(weighting.market.data()));
        });
      });
      if (weighting.decay > 0) divide_by_volatility(y, weighting.decay, scratch, wide);
      if (!weighting.roots.empty()) weigh_by_age(y, weighting, scratch, wide);
    }
  });
}

}  // namespace hk
