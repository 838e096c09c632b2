#include "r_space.h"

#include <cstring>

#include "metric/triangle.h"

namespace hk {

SEXP element(SEXP list, const char* name) {
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t i = 0; i < Rf_xlength(names); ++i) {
    if (std::strcmp(CHAR(STRING_ELT(names, i)), name) == 0) return VECTOR_ELT(list, i);
  }
  return R_NilValue;
}

Space::Space(SEXP space, SEXP others, Context& context) {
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
  double scale = scale_for(x);
  if (others != R_NilValue) scale = std::min(scale, scale_for(others));
  unit_ = measure.squared() ? scale * scale : scale;
  rows_ = std::make_unique<Rows>(objects(x), measure, context, scale);
  if (others != R_NilValue)
    others_ = std::make_unique<Rows>(objects(others), measure, context, scale);
  source_ = std::make_unique<Points>(*rows_, measure, context.wide_vectors());
}

Crossing Space::crossing() const {
  return {[this](Span<const Index> rows, Span<const Index> columns, double* out) {
            if (!others_) return source_->block(rows, columns, out);
            static_cast<const Points&>(*source_).block_from(*others_, rows, columns, out);
          },
          source_->pair_cost()};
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
