// Bindings for distances and fitting. All but core_plain_hclust() trust R to have checked their
// arguments.
#include "r_fit.h"

#include "fit/fit.h"
#include "metric/points.h"
#include "metric/triangle.h"
#include "r_farm.h"

namespace hk {
namespace {

// What match.call() gives if the arguments are the first of `formals`, in order; otherwise NULL.
SEXP name_arguments(SEXP call, Span<const SEXP> formals) {
  if (Rf_length(call) - 1 > formals.size()) return R_NilValue;
  const Rcpp::Shield<SEXP> named(Rf_lang1(CAR(call)));
  const SEXP* formal = formals.begin();
  for (SEXP given = CDR(call), last = named; given != R_NilValue; given = CDR(given), ++formal) {
    const bool in_place = TAG(given) == R_NilValue || TAG(given) == *formal;
    if (!in_place || CAR(given) == R_DotsSymbol || CAR(given) == R_MissingArg) return R_NilValue;
    last = SETCDR(last, Rf_list1(CAR(given)));
    SET_TAG(last, *formal);
  }
  return named;
}

}  // namespace

Request request_of(int linkage, SEXP weights, Index n) {
  Request request{static_cast<Linkage>(linkage - 1), std::vector<double>(n, 1)};
  if (weights != R_NilValue) std::copy_n(REAL_RO(weights), n, request.weights.begin());
  static SEXP engine_name = Rf_install("hclustkit.test_engine");
  SEXP engine = Rf_GetOption1(engine_name);
  if (engine != R_NilValue) request.engine = static_cast<Engine>(Rf_asInteger(engine));
  return request;
}

SEXP tree_fields(const Merges& merges, Context& context) {
  const Index steps = count_of(merges);
  const Rcpp::Shield<SEXP> fields(Rf_allocVector(VECSXP, 3));
  int* merge = INTEGER(SET_VECTOR_ELT(fields, 0, Rf_allocMatrix(INTSXP, steps, 2)));
  double* height = REAL(SET_VECTOR_ELT(fields, 1, Rf_allocVector(REALSXP, steps)));
  SEXP order = SET_VECTOR_ELT(fields, 2, Rf_allocVector(INTSXP, steps + 1));
  int* leaves = INTEGER(order);
  // All threads share the first touch of these pages.
  context.parallel_each(steps, 4, [&](Index step) {
    height[step] = merges[step].height;
    merge[step] = merge[Offset{steps} + step] = leaves[step] = 0;
  });
  assemble(merges, {merge, steps}, {merge + steps, steps}, {leaves, steps + 1}, context);
  return fields;
}

}  // namespace hk

// [[Rcpp::export(rng = false)]]
SEXP core_dist(SEXP x, int metric, double power, SEXP attributes, SEXP labels) {
  return hk::in_session(labels, [&](hk::Context& context) {
    const hk::Measure measure = hk::measure_of(metric, power);
    const hk::MatrixView data = hk::view_of(x);
    Rcpp::RObject result = hk::allocate_dist(data.rows, attributes, context);
    const hk::Rows rows(data, measure, context);
    hk::write_triangle(hk::Points(rows, measure, context.wide_vectors()), REAL(result), context);
    return result;
  });
}

// `fields` holds `merge`, `height` and `order`.
// [[Rcpp::export(rng = false)]]
SEXP new_hclust(SEXP fields, SEXP labels, SEXP method, SEXP call, SEXP metric) {
  static const hk::ListClass hclust(
      "hclust", {"merge", "height", "order", "labels", "method", "call", "dist.method"});
  const Rcpp::Shield<SEXP> tree(hclust.make());
  R_xlen_t next = 0;
  for (SEXP field : {VECTOR_ELT(fields, 0), VECTOR_ELT(fields, 1), VECTOR_ELT(fields, 2), labels,
                     method, call, metric}) {
    SET_VECTOR_ELT(tree, next++, field);
  }
  return tree;
}

// [[Rcpp::export(rng = false)]]
SEXP core_fit_distances(SEXP d, int linkage, SEXP weights, bool drop_in, SEXP labels) {
  return hk::in_session(labels, [&](hk::Context& context) {
    const hk::Triangle distances(REAL_RO(d), hk::dist_size(d));
    hk::Request request = hk::request_of(linkage, weights, distances.size());
    request.drop_in = drop_in;
    return hk::tree_fields(hk::fit_distances(distances, request, context), context);
  });
}

// What hclust() returns for a call that needs no conversion, message or matching; otherwise NULL.
// [[Rcpp::export(rng = false)]]
SEXP core_plain_hclust(SEXP d, SEXP method, SEXP call, SEXP linkage_names) {
  static SEXP labels_name = Rf_install("Labels");
  static SEXP metric_name = Rf_install("method");
  static const std::array<SEXP, 2> formals{Rf_install("d"), Rf_install("method")};
  int linkage = Rf_length(linkage_names);
  const std::string_view wanted = hk::text_of(method);
  while (linkage > 0 && wanted != CHAR(STRING_ELT(linkage_names, linkage - 1))) --linkage;
  if (linkage == 0 || !hk::is_sound_dist(d)) return R_NilValue;
  SEXP metric = Rf_getAttrib(d, metric_name);
  // R decides whether Ward on any other metric needs a warning.
  if (hk::is_ward(static_cast<hk::Linkage>(linkage - 1)) && metric != R_NilValue &&
      hk::text_of(metric) != "euclidean") {
    return R_NilValue;
  }
  const Rcpp::Shield<SEXP> matched(hk::name_arguments(call, formals));
  if (Rf_isNull(matched)) return R_NilValue;
  SEXP labels = Rf_getAttrib(d, labels_name);
  const Rcpp::Shield<SEXP> fields(core_fit_distances(d, linkage, R_NilValue, true, labels));
  const Rcpp::Shield<SEXP> name(Rf_ScalarString(STRING_ELT(linkage_names, linkage - 1)));
  return new_hclust(fields, labels, name, matched, metric);
}

// [[Rcpp::export(rng = false)]]
SEXP core_fit_rows(SEXP x, int metric, double power, int linkage, SEXP weights, double memory,
                   SEXP labels, SEXP scatter) {
  return hk::in_session(labels, [&](hk::Context& context) {
    hk::Request request = hk::request_of(linkage, weights, Rf_nrows(x));
    request.memory = memory;
    hk::RFarm farm(scatter, context);
    if (scatter != R_NilValue) request.farm = &farm;
    return hk::tree_fields(
        hk::fit_rows(hk::view_of(x), hk::measure_of(metric, power), request, context), context);
  });
}
