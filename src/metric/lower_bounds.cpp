#include "metric/lower_bounds.h"

#include <algorithm>
#include <cmath>

#include "simd/floats.h"
#include "simd/loops.h"

namespace hk {
namespace {

constexpr Index kPanel = Points::kPanel;

template <class T>
struct Job {
  const T* panels;
  const T* own_terms;
  Offset columns;
  Offset stride;
  double unit;
  bool take_root;

  const T* start(Index point) const {
    return panels + (point / kPanel * columns * kPanel + point % kPanel);
  }
};

// kHeight rows against kWidth points from `first` on.
template <class F, bool kManhattan, int kHeight, int kWidth, class T>
HK_INLINE void register_tile(const Job<T>& job, const Index* rows, Index first, double* out) {
  constexpr int kAcross = kWidth / F::kLanes;
  const T* x[kHeight];
  const T* y[kAcross];
  F sums[kHeight][kAcross] = {};
  HK_UNROLL
  for (int r = 0; r < kHeight; ++r) x[r] = job.start(rows[r]);
  HK_UNROLL
  for (int v = 0; v < kAcross; ++v) y[v] = job.start(first + v * F::kLanes);
  for (Offset k = 0, end = job.columns * kPanel; k < end; k += kPanel) {
    HK_UNROLL
    for (int r = 0; r < kHeight; ++r) {
      const F value = x[r][k];
      HK_UNROLL
      for (int v = 0; v < kAcross; ++v) {
        const F other = F::load(y[v] + k);
        sums[r][v] = sums[r][v] + (kManhattan ? lesser(value, other) : value * other);
      }
    }
  }
  HK_UNROLL
  for (int r = 0; r < kHeight; ++r) {
    const F own = job.own_terms[rows[r]];
    HK_UNROLL
    for (Offset v = 0; v < kAcross; ++v) {
      const F both = own + F::load(job.own_terms + first + v * F::kLanes);
      const F bound = greater(both - (sums[r][v] + sums[r][v]), F());
      (job.take_root ? root(bound) : bound).store(out + r * job.stride + v * F::kLanes, job.unit);
    }
  }
}

template <bool kManhattan, class T>
void run(const Job<T>& shared, Span<const Index> rows, Index begin, Index end, double* out,
         bool wide) {
  vectorised(wide, [&](auto target) HK_KERNEL {
    using Target = decltype(target);
    using F = std::conditional_t<std::is_same_v<T, float>, Floats<Target>, Vec<Target>>;
    constexpr int kHeight = F::kLanes / 2;
    constexpr Index kHalf = LowerBounds::kStep / 2;
    const Job<T> job = shared;
    const Offset whole = rows.size() / kHeight * kHeight;
    for (Index first = begin; whole > 0 && first < end; first += kHalf) {
      for (Offset r = 0; r < whole; r += kHeight) {
        register_tile<F, kManhattan, kHeight, kHalf>(job, &rows[r], first,
                                                     out + r * job.stride + (first - begin));
      }
    }
    for (Offset r = whole; r < rows.size(); ++r) {
      for (Index first = begin; first < end; first += LowerBounds::kStep) {
        register_tile<F, kManhattan, 1, LowerBounds::kStep>(job, &rows[r], first,
                                                            out + r * job.stride + (first - begin));
      }
    }
  });
}

// The medians of a few rows, which outliers cannot drag away.
std::vector<double> middle_of(const Rows& rows, Span<const Index> chosen) {
  std::vector<double> middle(rows.dimension());
  std::vector<double> sample(std::min<Offset>(chosen.size(), 63));
  const Index count = count_of(sample);
  for (Index column = 0; column < rows.dimension(); ++column) {
    for (Index i = 0; i < count; ++i) sample[i] = rows[chosen[chosen.size() * i / count]][column];
    std::nth_element(sample.begin(), sample.begin() + count / 2, sample.end());
    middle[column] = sample[count / 2];
  }
  return middle;
}

// The largest difference between a value and the middle of its column.
double reach_from(const std::vector<double>& middle, const Rows& rows, Context& context) {
  std::vector<double> reaches(context.threads());
  context.parallel_ranges(
      rows.size(), 5.0 + rows.dimension() / 4.0, [&](Index first, Index last, int worker) {
        vectorised(context.wide_vectors(), [&](auto target) HK_KERNEL {
          double reach = reaches[worker];
          for (Index row = first; row < last; ++row) {
            const auto minus_gap = [&](auto at) HK_KERNEL {
              return 0.0 - magnitude(at(rows[row]) - at(middle.data()));
            };
            reach =
                greater(-least_value<Vec<decltype(target)>>(rows.dimension(), minus_gap), reach);
          }
          reaches[worker] = reach;
        });
      });
  return *std::max_element(reaches.begin(), reaches.end());
}

}  // namespace

LowerBounds::LowerBounds(const Rows& rows, Span<const Index> chosen, Measure measure,
                         Context& context, Precision precision)
    : n_(count_of(chosen)),
      p_(rows.dimension()),
      measure_(measure),
      wide_(context.wide_vectors()),
      origin_(middle_of(rows, chosen)) {
  scale_ = std::ldexp(1.0, 40 - std::ilogb(std::max(reach_from(origin_, rows, context), 1e-140)));
  if (precision == Precision::kDouble) store_ = Store<double>();
  const auto allocate = [&](auto& store) {
    const Offset padded = Offset{ceil_div(n_, kPanel)} * kPanel + kStep;
    store.own_terms.resize(padded);
    store.panels = decltype(store.panels)(padded * p_);
    std::fill(store.panels.data() + Offset{n_} / kPanel * kPanel * p_,
              store.panels.data() + padded * p_, 0);
  };
  std::visit(allocate, store_);
  const std::vector<double> no_shift(p_);
  context.parallel_each(n_, 2.0 * p_,
                        [&](Index i) { place(i, rows[chosen[i]], no_shift.data(), 0); });
}

void LowerBounds::place(Index point, const double* row, const double* shift, double spread) {
  const auto write = [&](auto& store) {
    using T = typename std::decay_t<decltype(store)>::Value;
    const bool manhattan = !measure_.euclidean();
    T* out = store.panels.data() + (Offset{point} / kPanel * p_ * kPanel + point % kPanel);
    double term = spread * scale_ * scale_;
    double size = term;
    double shift_size = 0;
    for (Offset column = 0; column < p_; ++column) {
      const double value = ((row[column] - origin_[column]) + shift[column]) * scale_;
      out[column * kPanel] = static_cast<T>(value);
      term += manhattan ? value : value * value;
      size += manhattan ? 2 * std::fabs(value) : value * value;
      shift_size += (shift[column] * scale_) * (shift[column] * scale_);
    }
    // The factor covers the terms in u^2, and the constant what underflow can do. The last term is
    // for rounding in the point itself, and in the distance that is bounded.
    const double error = (p_ + 16.0) * std::numeric_limits<T>::epsilon() / 2;
    store.own_terms[point] = static_cast<T>(term - error * (1 + 2 * error) * size - 0x1p-100 -
                                            (p_ + 16.0) * 0x1p-48 * (size + shift_size));
  };
  std::visit(write, store_);
}

void LowerBounds::remove(Index point) {
  std::visit([=](auto& store) { store.own_terms[point] = std::numeric_limits<float>::infinity(); },
             store_);
}

void LowerBounds::lines(Span<const Index> rows, Index begin, Index end, double* out,
                        Offset stride) const {
  const bool squared = measure_.squared() || measure_.complement();
  const double unit = squared ? (measure_.complement() ? 0.5 : 1) / scale_ / scale_ : 1 / scale_;
  const auto run_on = [&](const auto& store) {
    using T = typename std::decay_t<decltype(store)>::Value;
    const Job<T> job{store.panels.data(),
                     store.own_terms.data(),
                     p_,
                     stride,
                     unit,
                     measure_.euclidean() && !squared};
    (measure_.euclidean() ? run<false, T> : run<true, T>)(job, rows, begin, end, out, wide_);
  };
  std::visit(run_on, store_);
}

void LowerBounds::tile(Span<const Index> rows, Index begin, Index end, Tile& tile) const {
  static_assert(Tile::kColumns % kStep == 0);
  for (Index r = 0; r < rows.size(); ++r) {
    tile.segments[r] = after_diagonal(rows[r], begin, end, tile.line(r));
  }
  lines(rows, begin, end, tile.line(0), Tile::kStride);
}

void LowerBounds::block(Span<const Index> rows, Span<const Index> columns, double* out) const {
  const Buffer<double> line(Offset{n_} + kStep);
  for (const Index& row : rows) {
    lines({&row, 1}, 0, n_, line.data(), 0);
    for (const Index column : columns) *out++ = line[column];
  }
}

bool LowerBounds::suits(const Rows& rows, Span<const Index> chosen, Measure measure,
                        Context& context, Precision precision) {
  if (rows.any_missing() || !measure.is(MetricTraits::kHasBounds)) return false;
  // The nearest in a sample is about as far as the end of a neighbour list.
  constexpr Index kTrials = 16;
  const Index count = std::min(count_of(chosen), std::max(count_of(chosen) / 16, kTrials));
  std::vector<Index> sample(count);
  for (Index i = 0; i < count; ++i) sample[i] = chosen[chosen.size() * i / count];
  const LowerBounds lower_bounds(rows, sample, measure, context, precision);
  const Points points(rows, sample, measure, context.wide_vectors());
  const std::vector<Index> all = sequence(count);
  std::vector<double> bounds(count);
  Index tight = 0;
  for (Index trial = 0; trial < kTrials; ++trial) {
    const auto own = static_cast<Index>(Offset{count} * trial / kTrials);
    lower_bounds.block({&own, 1}, all, bounds.data());
    bounds[own] = kInfinity;
    const auto other =
        static_cast<Index>(std::min_element(bounds.begin(), bounds.end()) - bounds.begin());
    tight += static_cast<Index>(bounds[other] > 0.998 * points.at(own, other));
  }
  return 4 * tight >= 3 * kTrials;
}

}  // namespace hk
