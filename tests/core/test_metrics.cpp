#include <algorithm>
#include <numeric>

#include "layouts.h"
#include "metric/quick_points.h"
#include "metric/triangle.h"
#include "support.h"

namespace hk {
namespace {

Numbers distances_of(MatrixView data, Measure measure) {
  return same_everywhere([&](Context& context) {
    Numbers out(pair_count(data.rows));
    const Rows rows(data, measure, context);
    write_triangle(Points(rows, measure, context.wide_vectors()), out.data(), context);
    return out;
  });
}

}  // namespace

TEST_CASE("every metric has the same bits everywhere") {
  Numbers amounts = random_values();
  for (double& value : amounts) value = std::max(value + 0.2, 0.0);
  for (const MetricTraits& metric : kMetrics) {
    CAPTURE(metric.name);
    distances_of(rows_of(amounts, 400, 21), {metric.id, 3});
  }
}

TEST_CASE("Euclidean and Minkowski distances are those of a plain loop") {
  const MatrixView data = random_rows(400, 21);
  for (const Measure measure : {Measure{Metric::kEuclidean, 2}, Measure{Metric::kMinkowski, 3}}) {
    const Numbers d = distances_of(data, measure);
    for (Index row = 1; row < data.rows; ++row) {
      double sum = 0;
      for (Index k = 0; k < data.columns; ++k) {
        sum += std::pow(std::fabs(data(0, k) - data(row, k)), measure.power);
      }
      REQUIRE(std::fabs(d[row - 1] / std::pow(sum, 1 / measure.power) - 1) < 1e-14);
    }
  }
}

TEST_CASE("integer ranks give the angle between unit vectors") {
  QuietHost host;
  Context context(host, 1, false);
  const MatrixView data = random_rows(301, 150);
  const Rows rows(data, {Metric::kSpearman}, context);
  REQUIRE(rows.ranks()->has_lines());
  const double product = std::inner_product(rows[0], rows[0] + data.columns, rows[1], 0.0);
  CHECK(std::fabs(1 - product - distances_of(data, {Metric::kSpearman})[0]) < 1e-14);
}

TEST_CASE("quick distances are within rounding of the distances, for rows of any size and place") {
  const Index n = 203;
  for (const Measure measure : kBoundedMeasures) {
    for (const Pattern pattern : kPatterns) {
      INFO(measure.traits().name << ", pattern " << static_cast<int>(pattern));
      const Numbers values = laid_out(pattern, n, 37);
      const Numbers exact = distances_of(rows_of(values, n, 37), measure);
      const Numbers quick = same_everywhere([&](Context& context) {
        const Rows rows(rows_of(values, n, 37), measure, context);
        const QuickPoints points(rows, sequence(n), measure, context);
        Numbers out(exact.size());
        write_triangle(points, out.data(), context);
        out.push_back(points.at(0, 1));
        return out;
      });
      const auto close = [](double x, double y) { return std::fabs(x - y) <= 1e-12 * x; };
      CHECK(std::equal(exact.begin(), exact.end(), quick.begin(), close));
      CHECK(close(exact[0], quick.back()));
    }
  }
}

}  // namespace hk
