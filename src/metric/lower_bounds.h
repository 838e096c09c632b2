// Lower bounds on distances, at about a third of the cost of the distances themselves.
//
// In single precision, and with o a point amid the data,
//   |x - y|^2       = |x - o|^2 + |y - o|^2 - 2 (x - o).(y - o)
//   sum |x - y|     = sum (x - o) + sum (y - o) - 2 sum min(x - o, y - o).
// With u = 2^-24, rounding moves either by less than (p + 16) u times the sum of both squared
// norms, or twice that times both absolute sums (Higham 2002, section 3.1). Each point gives up
// that much in advance. Nothing is fused, so that the bounds have the same bits on every machine.
//
// Those bounds are too loose for tight clumps that lie far apart. Double precision then serves, at
// twice the cost.
#pragma once

#include <variant>
#include <vector>

#include "metric/points.h"

namespace hk {

enum class Precision { kSingle, kDouble };

class LowerBounds : public PairSource {
 public:
  // lines() writes this many values at a time.
  static constexpr Index kStep = 32;

  // The chosen rows, which are complete, under a Euclidean measure or Manhattan's.
  LowerBounds(const Rows& rows, Span<const Index> chosen, Measure measure, Context& context,
              Precision precision = Precision::kSingle);

  // Whether the chosen rows have bounds tight enough to tell near neighbours
  // apart.
  static bool suits(const Rows& rows, Span<const Index> chosen, Measure measure, Context& context,
                    Precision precision = Precision::kSingle);

  Index size() const override { return n_; }
  static double pair_cost(Index columns) { return 0.75 + 0.025 * columns; }
  double pair_cost() const override { return pair_cost(p_); }
  void tile(Span<const Index> rows, Index begin, Index end, Tile& tile) const override;
  // A row costs as much as its whole line.
  void block(Span<const Index> rows, Span<const Index> columns, double* out) const override;
  // As Points::lines(), for points of this source itself.
  void lines(Span<const Index> rows, Index begin, Index end, double* out, Offset stride) const;

  // Moves a point to `row` + `shift`, inside the hull of the data. `spread` is added to each of its
  // squared distances.
  void place(Index point, const double* row, const double* shift, double spread);
  // Puts a point at an infinite distance from all.
  void remove(Index point);

 private:
  template <class T>
  struct Store {
    using Value = T;
    Buffer<T> panels;
    std::vector<T> own_terms;
  };

  Index n_;
  Index p_;
  Measure measure_;
  bool wide_;
  std::vector<double> origin_;
  double scale_ = 1;  // a power of two that suits single precision
  std::variant<Store<float>, Store<double>> store_;
};

}  // namespace hk
