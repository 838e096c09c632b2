// Bindings for looking over and reshaping what users pass in.
#include "analysis/columns.h"
#include "metric/distance_rows.h"
#include "r_space.h"

using hk::Index;
using Rcpp::Named;

// [[Rcpp::export(rng = false)]]
SEXP core_column_summary(SEXP x) {
  const hk::MatrixView data = hk::view_of(x);
  Rcpp::IntegerVector count(data.columns);
  Rcpp::LogicalVector infinite(data.columns);
  Rcpp::NumericVector low(data.columns);
  Rcpp::NumericVector sd(data.columns);
  for (Index j = 0; j < data.columns; ++j) {
    const hk::ColumnSummary summary =
        hk::summarise({data.data + j * data.column_stride, data.rows}, hk::wide_vectors());
    count[j] = summary.count;
    infinite[j] = static_cast<int>(summary.infinite);
    low[j] = summary.low;
    sd[j] = summary.sd;
  }
  return Rcpp::List::create(Named("count") = count, Named("infinite") = infinite,
                            Named("low") = low, Named("sd") = sd);
}

// [[Rcpp::export(rng = false)]]
SEXP core_all_finite(SEXP x) {
  return hk::in_session(R_NilValue, [&](hk::Context& context) {
    return Rf_ScalarLogical(static_cast<int>(hk::extent_of(hk::doubles_of(x), context).all_finite));
  });
}

// [[Rcpp::export(rng = false)]]
bool core_may_hold_debris(SEXP x) { return hk::may_hold_debris(hk::view_of(x)); }

// A data frame as a matrix, or NULL unless all its columns are bare numbers.
// [[Rcpp::export(rng = false)]]
SEXP core_plain_matrix(SEXP frame, SEXP dimnames) {
  const Index p = Rf_length(frame);
  const R_xlen_t n = p > 0 ? Rf_xlength(VECTOR_ELT(frame, 0)) : 0;
  for (Index j = 0; j < p; ++j) {
    SEXP column = VECTOR_ELT(frame, j);
    const bool numbers = TYPEOF(column) == REALSXP || TYPEOF(column) == INTSXP;
    if (!numbers || Rf_isObject(column) || Rf_isArray(column) || XLENGTH(column) != n) {
      return R_NilValue;
    }
  }
  if (n == 0) return R_NilValue;
  const Rcpp::Shield<SEXP> result(Rf_allocMatrix(REALSXP, static_cast<int>(n), p));
  for (Index j = 0; j < p; ++j) {
    const Rcpp::Shield<SEXP> column(Rf_coerceVector(VECTOR_ELT(frame, j), REALSXP));
    std::copy_n(REAL_RO(column), n, REAL(result) + j * n);
  }
  Rf_setAttrib(result, R_DimNamesSymbol, dimnames);
  return result;
}

// [[Rcpp::export(rng = false)]]
bool core_is_sound_dist(SEXP d) { return hk::is_sound_dist(d); }

// `objects` is increasing.
// [[Rcpp::export(rng = false)]]
SEXP core_dist_subset(SEXP d, int n, SEXP objects, SEXP attributes) {
  return hk::in_session(R_NilValue, [&](hk::Context& context) {
    const Index count = Rf_length(objects);
    Rcpp::RObject result = hk::allocate_dist(count, attributes, context);
    hk::write_rows(hk::StoredRows(REAL_RO(d), n, hk::from_r_indices(objects)), count, REAL(result),
                   context);
    return result;
  });
}

// The rows of a matrix as the unit vectors that an angular metric compares.
// [[Rcpp::export(rng = false)]]
SEXP core_unit_rows(SEXP x, int metric, SEXP labels) {
  return hk::in_session(labels, [&](hk::Context& context) {
    const hk::Rows rows(hk::view_of(x), hk::measure_of(metric, 2), context);
    Rcpp::NumericMatrix result(rows.size(), rows.dimension());
    for (Index i = 0; i < rows.size(); ++i) {
      for (Index j = 0; j < rows.dimension(); ++j) result(i, j) = rows[i][j];
    }
    return result;
  });
}
