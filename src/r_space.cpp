#include "r_space.h"

#include <cmath>
#include <cstring>

#include "metric/triangle.h"

namespace hk {
namespace {

bool data_fits(SEXP data, SEXP recipe, R_xlen_t leaves) {
  const std::string_view kind = text_of(element(recipe, "kind"));
  if (kind == "dist") return is_sound_dist(data) && dist_size(data) == leaves;
  if (TYPEOF(data) != REALSXP || !Rf_isMatrix(data)) return false;
  if (kind == "rows") return Rf_nrows(data) == leaves;
  SEXP status = element(recipe, "status");
  if (TYPEOF(status) != STRSXP || XLENGTH(status) != Rf_ncols(data)) return false;
  const auto fitted = [](SEXP text) { return std::strcmp(CHAR(text), "fitted") == 0; };
  return std::count_if(STRING_PTR_RO(status), STRING_PTR_RO(status) + XLENGTH(status), fitted) ==
         leaves;
}

}  // namespace

SEXP element(SEXP list, const char* name) {
  if (TYPEOF(list) != VECSXP) return R_NilValue;
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t i = 0; i < Rf_xlength(names); ++i) {
    if (std::strcmp(CHAR(STRING_ELT(names, i)), name) == 0) return VECTOR_ELT(list, i);
  }
  return R_NilValue;
}

const char* bad_field(SEXP tree) {
  SEXP merge = element(tree, "merge");
  if (TYPEOF(merge) != INTSXP || !Rf_isMatrix(merge) || Rf_ncols(merge) != 2 ||
      Rf_nrows(merge) < 1 || first_bad_step(dendrogram_of(merge)) != kNone) {
    return "merge";
  }
  const R_xlen_t n = Rf_nrows(merge) + 1;
  SEXP height = element(tree, "height");
  const auto missing = [](double value) { return std::isnan(value); };
  if (TYPEOF(height) != REALSXP || Rf_isObject(height) || XLENGTH(height) != n - 1 ||
      std::any_of(REAL_RO(height), REAL_RO(height) + (n - 1), missing)) {
    return "height";
  }
  SEXP order = element(tree, "order");
  if (TYPEOF(order) != INTSXP || Rf_isObject(order) || XLENGTH(order) != n ||
      !is_order(integers_of(order))) {
    return "order";
  }
  const R_xlen_t labels = Rf_xlength(element(tree, "labels"));
  if (labels != 0 && labels != n) return "labels";
  SEXP recipe = element(tree, "recipe");
  SEXP data = element(tree, "data");
  return recipe == R_NilValue || data == R_NilValue || data_fits(data, recipe, n) ? "" : "data";
}

Space::Space(SEXP space, SEXP others, Context& context) : context_(context) {
  SEXP x = element(space, "x");
  if (element(space, "size") != R_NilValue) {
    source_ = std::make_unique<Triangle>(REAL_RO(x), Rf_asInteger(element(space, "size")));
    return;
  }
  Measure measure =
      measure_of(Rf_asInteger(element(space, "metric")), Rf_asReal(element(space, "p")));
  measure.form = static_cast<Form>(Rf_asInteger(element(space, "form")));
  const bool by_column = Rf_asLogical(element(space, "by_column")) != 0;
  const auto objects = [&](SEXP matrix) {
    return by_column ? view_of(matrix).transposed() : view_of(matrix);
  };
  // Ordinary data is left as it is, so that squares of its distances can be returned.
  const auto scale_for = [&](SEXP matrix) {
    const double scale = safe_scale(objects(matrix), measure, context);
    return scale > 1e50 && scale < 1e210 ? 1 : scale;
  };
  scale_ = scale_for(x);
  if (others != R_NilValue) scale_ = std::min(scale_, scale_for(others));
  unit_ = measure.squared() ? scale_ * scale_ : scale_;
  rows_ = std::make_unique<Rows>(objects(x), measure, context, scale_);
  source_ = std::make_unique<Points>(*rows_, measure, context.wide_vectors());
  if (others == R_NilValue) return;
  // Where preparing is only copying, a copy of all would cost more than measuring a few groups.
  if (measure.metric <= Metric::kManhattan) {
    unprepared_ = objects(others);
  } else {
    others_ = std::make_unique<Rows>(objects(others), measure, context, scale_);
  }
}

Crossing Space::crossing() const {
  const auto block = [this](Span<const Index> rows, Span<const Index> columns, double* out) {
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

Members members_of(SEXP list) {
  const Span<const double> mass = doubles_of(element(list, "mass"));
  Members members{from_r_indices(element(list, "objects")), {mass.begin(), mass.end()}, {0}};
  for (const int size : integers_of(element(list, "sizes"))) {
    members.start.push_back(members.start.back() + size);
  }
  return members;
}

}  // namespace hk
