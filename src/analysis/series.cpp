#include "analysis/series.h"

#include <algorithm>
#include <cmath>

#include "analysis/columns.h"
#include "fit/fit.h"
#include "metric/points.h"

namespace hk {

std::vector<double> market_of(Panel series) {
  std::vector<double> sum(series.days);
  std::vector<Index> count(series.days);
  for (Index s = 0; s < series.series; ++s) {
    for (Index day = 0; day < series.days; ++day) {
      const double value = series[s][day];
      sum[day] += std::isnan(value) ? 0 : value;
      count[day] += std::isnan(value) ? 0 : 1;
    }
  }
  for (Index day = 0; day < series.days; ++day) sum[day] /= std::max(count[day], 1);
  return sum;
}

void remove_factors(Panel series, Panel factors, const Algebra& algebra, bool wide) {
  std::vector<double> before(series.series);
  for (Index s = 0; s < series.series; ++s) before[s] = summarise(series[s], wide).sd;
  algebra.regress_out(series, factors);
  for (Index s = 0; s < series.series; ++s) {
    if (before[s] > 0 && summarise(series[s], wide).sd > 1e-10 * before[s]) continue;
    for (double& value : series[s]) value *= 0;
  }
}

Merges fit_series(Panel series, Measure measure, const Request& request, const Algebra& algebra,
                  Context& context) {
  const MatrixView data{series.values, series.series, series.days, series.days, 1};
  const Span<const double> all(series.values, Offset{series.days} * series.series);
  if (extent_of(all, context).all_finite) {
    return fit_rows(data, measure, request, context);
  }
  if (is_geometric(request.linkage)) measure.form = Form::kChord;
  const Rows rows(data, measure, context);
  Triangle matrix(series.series, context);
  const Span<double> distances(matrix.writable(), pair_count(series.series));
  write_triangle(Points(rows, measure, context.wide_vectors()), distances.data(), context);
  // A series that is constant on the days it shares with another tells nothing about it.
  const double unrelated = measure.angular() ? measure.from_squared_chord(2) : kNaN;
  std::replace_if(
      distances.begin(), distances.end(), [](double d) { return std::isnan(d); }, unrelated);
  // Distances from different days need not fit any points. Adding a constant to their squares mends
  // that. It changes no merge of ward.D2, which therefore need not know the constant.
  if (is_geometric(request.linkage) && request.linkage != Linkage::kWardD2) {
    const double shortfall = algebra.euclidean_shortfall(matrix, context);
    for (double& d : distances) d = shortfall > 0 ? std::sqrt(d * d + shortfall) : d;
  }
  return fit_distances(matrix, request, context);
}

}  // namespace hk
