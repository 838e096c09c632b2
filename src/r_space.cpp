#include "r_space.h"

namespace hk {

Space::Space(SEXP space, SEXP others, Context& context) : context_(context) {
  SEXP x = element(space, "x");
  if (Rf_inherits(x, "dist") != 0) {
    source_ = std::make_unique<Triangle>(triangle_of(x));
    if (others != R_NilValue) stored_others_ = indices_of(others, size());
    other_count_ = count_of(stored_others_);
    return;
  }
  const Measure measure =
      measure_of(element(space, "metric"), number_of(element(space, "p"), 0, kInfinity),
                 element(space, "form"));
  const bool by_column = flag_of(element(space, "by_column"));
  const auto objects = [&](SEXP matrix) {
    return by_column ? view_of(matrix).transposed() : view_of(matrix);
  };
  // Ordinary data is left as it is, so that squares of its distances can be returned.
  const auto scale_for = [&](SEXP matrix) {
    const double scale = safe_scale(objects(matrix), measure, context);
    return scale > 1e50 && scale < 1e210 ? 1 : scale;
  };
  scale_ = scale_for(x);
  if (others != R_NilValue) {
    require(objects(others).columns == objects(x).columns);
    other_count_ = objects(others).rows;
    scale_ = std::min(scale_, scale_for(others));
  }
  unit_ = measure.squared() ? scale_ * scale_ : scale_;
  rows_ = std::make_unique<Rows>(objects(x), measure, context, scale_);
  source_ = std::make_unique<Points>(*rows_, measure, context.wide_vectors());
  if (others == R_NilValue) return;
  // Where preparing is only copying, a copy of all would cost more than measuring a few groups.
  if (measure.is(MetricTraits::kNorm) && measure.metric != Metric::kMinkowski) {
    unprepared_ = objects(others);
  } else {
    others_ = std::make_unique<Rows>(objects(others), measure, context, scale_);
  }
}

Crossing Space::crossing() const {
  const auto block = [this](Span<const Index> rows, Span<const Index> columns, double* out) {
    if (!stored_others_.empty()) return source_->block(gather(stored_others_, rows), columns, out);
    if (!others_ && !unprepared_) return source_->block(rows, columns, out);
    const auto& points = static_cast<const Points&>(*source_);
    if (others_) return points.block_from(*others_, rows, columns, out);
    MatrixView run = *unprepared_;
    run.data += rows[0] * run.row_stride;
    run.rows = count_of(rows);
    Context serial(&context_);
    points.block_from(Rows(run, points.measure(), serial, scale_), sequence(run.rows), columns,
                      out);
  };
  return {block, source_->pair_cost()};
}

Members members_of(SEXP list, Index count) {
  Members members{indices_of(element(list, "objects"), count), {}, {0}};
  const Index total = count_of(members.objects);
  const Span<const double> mass = doubles_of(element(list, "mass"), total);
  members.mass.assign(mass.begin(), mass.end());
  for (const int size : integers_of(element(list, "sizes"))) {
    require(size > 0 && size <= total - members.start.back());
    members.start.push_back(members.start.back() + size);
  }
  require(total > 0 && members.start.back() == total);
  return members;
}

}  // namespace hk
