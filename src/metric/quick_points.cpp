#include "metric/quick_points.h"

#include <algorithm>

#include "metric/register_tile.h"
#include "simd/loops.h"

namespace hk {
namespace {

// On shorter rows, products save less than it costs to check them.
constexpr Index kFewestColumns = 24;

template <class Reduction>
double sum_along(const double* x, const double* y, Index columns, bool wide) {
  return vectorised(wide, [&](auto target) HK_KERNEL {
    return sum_values<Vec<decltype(target)>>(
        columns, [=](auto at) HK_KERNEL { return Reduction::term(at(x) - at(y)); });
  });
}

}  // namespace

QuickPoints::QuickPoints(const Rows& rows, Span<const Index> chosen, Measure measure,
                         Context& context)
    : Points(rows, chosen, measure, context.wide_vectors()) {
  // Unit vectors are compared by their products already.
  if (!measure.euclidean() || measure.angular() || rows.dimension() < kFewestColumns) return;
  origin_ = middle_of(rows, chosen);
  by_products_ = products_pay();
  if (!by_products_) return;
  squares_.resize(ceil_div<Offset>(size(), kPanel) * kPanel);
  context.parallel_each(count_of(squares_), 0.3 * rows.dimension(), [&](Index point) {
    squares_[point] = sum_along<Squares>(row_of(std::min(point, size() - 1)), origin_.data(),
                                         rows.dimension(), wide());
  });
}

// They do unless many pairs cancel, as inside tight clumps.
bool QuickPoints::products_pay() const {
  constexpr Index kTrials = 128;
  const auto square = [&](const double* x, const double* y) {
    return sum_along<Squares>(x, y, rows().dimension(), wide());
  };
  const std::vector<Index> sample = spread_over(size(), kTrials);
  Index cancelling = 0;
  for (Index i = 0; i < kTrials; ++i) {
    const double* x = row_of(sample[i]);
    const double* y = row_of(sample[(i * i + 37) % kTrials]);
    const double both = square(x, origin_.data()) + square(y, origin_.data());
    cancelling += static_cast<Index>(square(x, y) < kNearlyParallel * both);
  }
  return cancelling < kTrials / 8;
}

double QuickPoints::distance(const double* x, const double* y) const {
  const Index p = rows().dimension();
  if (!measure().euclidean()) return sum_along<Magnitudes>(x, y, p, wide());
  const double square = sum_along<Squares>(x, y, p, wide());
  return measure().squared() ? square : measure().from_reduced(square);
}

void QuickPoints::block(Span<const Index> rows, Span<const Index> columns, double* out) const {
  // Packing pays once both sides fill a panel.
  if (std::min(rows.size(), columns.size()) >= kPanel) return Points::block(rows, columns, out);
  // The shorter side stays in the cache while the longer goes by.
  const bool by_row = rows.size() >= columns.size();
  for (Offset i = 0; i < std::max(rows.size(), columns.size()); ++i) {
    for (Offset j = 0; j < std::min(rows.size(), columns.size()); ++j) {
      const Offset r = by_row ? i : j;
      const Offset c = by_row ? j : i;
      out[r * columns.size() + c] = distance(row_of(rows[r]), row_of(columns[c]));
    }
  }
}

void QuickPoints::lines(Span<const Index> rows, Index begin, Index end, double* out,
                        Offset stride) const {
  if (!by_products_) return Points::lines(rows, begin, end, out, stride);
  const double* panels = pack(nullptr, origin_.data());
  const Offset p = this->rows().dimension();
  const bool squared = measure().squared();
  vectorised(wide(), [&](auto target) HK_KERNEL {
    using V = Vec<decltype(target)>;
    const auto row_at = [=](Index r) HK_KERNEL {
      return panels + (rows[r] / kPanel * p * kPanel + rows[r] % kPanel);
    };
    for_each_total<ProductTerm, V, kPanel>(count_of(rows), row_at, panels + begin * p,
                                           ceil_div(end - begin, kPanel), static_cast<Index>(p), {},
                                           [=](Index r, Index k, const V& product)
                                               HK_KERNEL { product.store(out + r * stride + k); });
    for (Offset r = 0; r < rows.size(); ++r) {
      double* line = out + r * stride;
      const V own = squares_[rows[r]];
      for (Index k = 0; k < end - begin; k += V::kLanes) {
        const V both = own + V::load(&squares_[begin + k]);
        const V square = both - 2.0 * V::load(line + k);
        (squared ? square : root(square)).store(line + k);
        for (unsigned lost = (square < kNearlyParallel * both).bits(); lost != 0;
             lost &= lost - 1) {
          const Index other = std::min(begin + k + lowest_bit(lost), size() - 1);
          line[k + lowest_bit(lost)] = distance(row_of(rows[r]), row_of(other));
        }
      }
    }
  });
}

}  // namespace hk
