// Runs every engine without R, for ThreadSanitizer and for other processors. Every thread count
// and vector width must give the same bits, and every engine the heights of replay.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <random>

#include "analysis/quality.h"
#include "analysis/stability.h"
#include "fit/fit.h"
#include "metric/screen.h"
#include "tree/cophenetic.h"
#include "tree/leaf_order.h"

namespace hk {
namespace {

struct QuietHost : Host {
  void poll(const char* /*stage*/, double /*fraction_done*/) override {}
  bool can_spare(double /*bytes*/) override { return true; }
  std::unique_ptr<Team> lend_team() override { return std::move(idle); }
  void keep_team(std::unique_ptr<Team> team) override { idle = std::move(team); }

  std::unique_ptr<Team> idle;
};

using Numbers = std::vector<double>;

int failures = 0;
int checks = 0;

void expect(bool holds, const char* what, int which) {
  ++checks;
  if (holds) return;
  ++failures;
  std::printf("failed: %s, case %d\n", what, which);
}

template <class Work>
Numbers same_everywhere(int which, Work work) {
  static QuietHost host;
  Context one(host, 1, false);
  Context many(host, 4, has_wide_vectors());
  Numbers result = work(one);
  expect(work(many) == result, "the same bits", which);
  return result;
}

Numbers heights_of(const Merges& merges) {
  Numbers heights;
  for (const Merge& merge : merges) heights.push_back(merge.height);
  return heights;
}

void check_engines(MatrixView data, int first_case) {
  for (int number = 0; number <= static_cast<int>(Linkage::kWardD2); ++number) {
    const int which = first_case + number;
    const auto fit = [&](Engine engine, double memory) {
      const Request request{static_cast<Linkage>(number), Numbers(data.rows, 1), false, memory,
                            engine};
      return same_everywhere(which, [&](Context& context) {
        return heights_of(fit_rows(data, {}, request, context));
      });
    };
    const Numbers expected = fit(Engine::kReplay, kInfinity);
    const auto close = [](double x, double y) { return std::fabs(x - y) <= 1e-10 * y; };
    for (const Numbers& heights : {fit(Engine::kSweeps, kInfinity), fit(Engine::kSweeps, 1e6),
                                   fit(Engine::kKdTree, kInfinity)}) {
      expect(std::equal(heights.begin(), heights.end(), expected.begin(), close),
             "the heights of replay", which);
    }
  }
}

void check_kernels(MatrixView data) {
  for (int number = 0; number <= static_cast<int>(Metric::kMantegna); ++number) {
    const Measure measure{static_cast<Metric>(number), 3};
    const Numbers d = same_everywhere(100 + number, [&](Context& context) {
      Numbers out(pair_count(data.rows));
      const Rows rows(data, measure, context);
      write_triangle(Points(rows, measure, context.wide_vectors()), out.data(), context);
      return out;
    });
    if (measure.metric != Metric::kEuclidean && measure.metric != Metric::kMinkowski) continue;
    const double power = measure.metric == Metric::kEuclidean ? 2 : 3;
    bool right = true;
    for (Index row = 1; row < data.rows; ++row) {
      double sum = 0;
      for (Index k = 0; k < data.columns; ++k)
        sum += std::pow(std::fabs(data(0, k) - data(row, k)), power);
      right = right && std::fabs(d[row - 1] / std::pow(sum, 1 / power) - 1) < 1e-14;
    }
    expect(right, "a plain loop's distances", number);
  }
}

// Bounds must hold for rows of any size and place, and be tight where the screen says that it
// suits.
void check_screen(MatrixView data) {
  QuietHost host;
  Context context(host, 1, false);
  const Measure measures[] = {
      {}, {Metric::kManhattan}, {Metric::kCosine}, {Metric::kEuclidean, 2, Form::kSquaredChord}};
  int which = 400;
  for (const Measure measure : measures) {
    for (const int shape : {0, 1, 2, 3}) {
      // Plain, offset, of very unequal size, and in two far clumps.
      Numbers values(data.data, data.data + Offset{data.rows} * data.columns);
      for (Index i = 0; i < count_of(values); ++i) {
        const Index row = i / data.columns;
        const double offsets[] = {0, 1e9, 0, row % 2 == 0 ? 1e3 : -1e3};
        values[i] = std::ldexp(values[i], shape == 2 ? row % 90 - 60 : 0) + offsets[shape];
      }
      const Rows rows({values.data(), data.rows, data.columns, data.columns, 1}, measure, context);
      Numbers exact(pair_count(data.rows));
      write_triangle(Points(rows, measure, false), exact.data(), context);
      for (const Precision precision : {Precision::kSingle, Precision::kDouble}) {
        const Numbers bounds = same_everywhere(++which, [&](Context& each) {
          Numbers out(exact.size());
          write_triangle(Screen(rows, sequence(data.rows), measure, each, precision), out.data(),
                         each);
          return out;
        });
        const auto all = [&](auto holds) {
          return std::equal(bounds.begin(), bounds.end(), exact.begin(), holds);
        };
        expect(all(std::less_equal<>()), "a bound is no more than its distance", which);
        if (shape == 2) continue;
        const bool tight =
            all([](double bound, double distance) { return bound > 0.999 * distance; });
        expect(tight == (shape < 3 || precision == Precision::kDouble),
               "only single precision is loose in far clumps", which);
        expect(Screen::suits(rows, sequence(data.rows), measure, context, precision) == tight,
               "the screen knows if it suits", which);
      }
    }
  }
}

void check_short_ranks(MatrixView data) {
  const Measure measure{Metric::kSpearman};
  same_everywhere(390, [&](Context& context) {
    const Rows rows(data, measure, context);
    Numbers out(pair_count(data.rows));
    write_triangle(Points(rows, measure, context.wide_vectors()), out.data(), context);
    const double product = std::inner_product(rows[0], rows[0] + data.columns, rows[1], 0.0);
    expect(rows.short_ranks() && std::fabs(1 - product - out[0]) < 1e-14,
           "integer ranks give the angle between unit vectors", 390);
    return out;
  });
}

// What is done with a finished tree.
Numbers analyse(MatrixView data, Context& context) {
  const Index n = data.rows;
  const Request request{Linkage::kAverage, Numbers(n, 1)};
  const Merges merges = fit_rows(data, {}, request, context);
  std::vector<int> left(n - 1), right(n - 1), order(n);
  assemble(merges, left, right, order, context);
  const Numbers heights = heights_of(merges);
  const Dendrogram tree{left, right, heights};
  const Rows rows(data, {}, context);
  const Points points(rows, {}, context.wide_vectors());
  const std::vector<char> swaps = optimal_swaps(tree, points, sequence(n), context);
  Numbers result(swaps.begin(), swaps.end());
  const CopheneticRows cophenetic(tree, sequence(n));
  result.push_back(correlate_rows(cophenetic, cophenetic, n, context));
  const Crossing crossing{
      [&](auto rows, auto columns, double* out) { points.block(rows, columns, out); }, 2};
  const Members members{sequence(n), Numbers(n, 1), {0, n / 3, n}};
  result.push_back(score_cuts(crossing, members, {{0, 1}}, context).silhouette[0]);
  Numbers values(data.data, data.data + Offset{n} * data.columns);
  const Original original(tree, std::vector<Index>(n, 0), 3, n - 1);
  for (const Recurrence& replicate :
       bootstrap({values.data(), data.columns, n}, sequence(n), {{}, request, false, {}, 2},
                 original, sequence(6), context)) {
    result.push_back(replicate.jaccard[0]);
  }
  return result;
}

}  // namespace
}  // namespace hk

int main() {
  std::mt19937_64 random(1);
  hk::Numbers values(100000);
  for (double& value : values) value = std::ldexp(static_cast<double>(random() >> 11), -53) - 0.5;
  const auto rows = [&](hk::Index n, hk::Index p) {
    return hk::MatrixView{values.data(), n, p, p, 1};
  };
  hk::check_kernels(rows(400, 21));
  hk::check_short_ranks(rows(301, 150));
  hk::check_screen(rows(203, 37));
  hk::check_engines(rows(2100, 3), 0);
  hk::check_engines(rows(1100, 30), 10);
  hk::same_everywhere(200,
                      [&](hk::Context& context) { return hk::analyse(rows(700, 12), context); });
  // Enough rows for replay, and then for the search for repeated rows, to use threads.
  hk::Numbers ratings(values);
  for (double& value : ratings) value = std::round(value * 40);
  for (const hk::Index n : {3200, 30000}) {
    hk::same_everywhere(250, [&](hk::Context& context) {
      const hk::Request request{hk::Linkage::kAverage, hk::Numbers(n, 1), n == 3200};
      return hk::heights_of(hk::fit_rows({ratings.data(), n, 2, 2, 1}, {}, request, context));
    });
  }
  for (const hk::Index p : {1, 2}) {
    hk::same_everywhere(300 + p, [&](hk::Context& context) {
      const hk::Request request{hk::Linkage::kSingle, hk::Numbers(40000, 1)};
      return hk::heights_of(hk::fit_rows(rows(40000, p), {}, request, context));
    });
  }
  std::printf("core: %d of %d checks hold\n", hk::checks - hk::failures, hk::checks);
  return hk::failures == 0 ? 0 : 1;
}
