#include <algorithm>
#include <numeric>

#include "metric/lower_bounds.h"
#include "metric/points.h"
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

enum class Layout { kPlain, kOffset, kUnequal, kFarClumps };

Numbers laid_out(Layout layout, Index n, Index p) {
  Numbers values(random_values().begin(), random_values().begin() + Offset{n} * p);
  for (Index i = 0; i < count_of(values); ++i) {
    const Index row = i / p;
    if (layout == Layout::kOffset) values[i] += 1e9;
    if (layout == Layout::kUnequal) values[i] = std::ldexp(values[i], row % 90 - 60);
    if (layout == Layout::kFarClumps) values[i] += row % 2 == 0 ? 1e3 : -1e3;
  }
  return values;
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
  REQUIRE(rows.short_ranks().has_value());
  const double product = std::inner_product(rows[0], rows[0] + data.columns, rows[1], 0.0);
  CHECK(std::fabs(1 - product - distances_of(data, {Metric::kSpearman})[0]) < 1e-14);
}

TEST_CASE("lower bounds hold for rows of any size and place, and are tight where they say so") {
  QuietHost host;
  Context context(host, 1, false);
  const Index n = 203;
  const Index p = 37;
  const Measure measures[] = {
      {}, {Metric::kManhattan}, {Metric::kCosine}, {Metric::kEuclidean, 2, Form::kSquaredChord}};
  for (const Measure measure : measures) {
    for (const Layout layout :
         {Layout::kPlain, Layout::kOffset, Layout::kUnequal, Layout::kFarClumps}) {
      const Numbers values = laid_out(layout, n, p);
      const Rows rows(rows_of(values, n, p), measure, context);
      const Numbers exact = distances_of(rows_of(values, n, p), measure);
      for (const Precision precision : {Precision::kSingle, Precision::kDouble}) {
        INFO(measure.traits().name << ", layout " << static_cast<int>(layout));
        const Numbers bounds = same_everywhere([&](Context& each) {
          Numbers out(exact.size());
          write_triangle(LowerBounds(rows, sequence(n), measure, each, precision), out.data(),
                         each);
          return out;
        });
        const auto all = [&](auto holds) {
          return std::equal(bounds.begin(), bounds.end(), exact.begin(), holds);
        };
        CHECK(all(std::less_equal<>()));
        if (layout == Layout::kUnequal) continue;
        const bool tight =
            all([](double bound, double distance) { return bound > 0.999 * distance; });
        CHECK(tight == (layout != Layout::kFarClumps || precision == Precision::kDouble));
        CHECK(LowerBounds::suits(rows, sequence(n), measure, context, precision) == tight);
      }
    }
  }
}

}  // namespace hk
