// Bindings for checking, reading and cutting trees.
#include "r_space.h"
#include "tree/cophenetic.h"
#include "tree/leaf_order.h"
#include "tree/merges.h"

using hk::Index;
using Rcpp::Named;

// The name of the first field of a tree that is malformed or not stored as the core needs, or "".
// [[Rcpp::export(rng = false)]]
const char* core_bad_field(SEXP tree) {
  SEXP merge = hk::element(tree, "merge");
  if (TYPEOF(merge) != INTSXP || !Rf_isMatrix(merge) || Rf_ncols(merge) != 2 ||
      Rf_nrows(merge) < 1 || hk::first_bad_step(hk::dendrogram_of(merge)) != hk::kNone) {
    return "merge";
  }
  const R_xlen_t n = Rf_nrows(merge) + 1;
  SEXP height = hk::element(tree, "height");
  const auto missing = [](double value) { return std::isnan(value); };
  if (TYPEOF(height) != REALSXP || Rf_isObject(height) || XLENGTH(height) != n - 1 ||
      std::any_of(REAL_RO(height), REAL_RO(height) + (n - 1), missing)) {
    return "height";
  }
  SEXP order = hk::element(tree, "order");
  if (TYPEOF(order) != INTSXP || Rf_isObject(order) || XLENGTH(order) != n ||
      !hk::is_order(hk::integers_of(order))) {
    return "order";
  }
  const R_xlen_t labels = Rf_xlength(hk::element(tree, "labels"));
  return labels == 0 || labels == n ? "" : "labels";
}

// 0 for a sound `merge`.
// [[Rcpp::export(rng = false)]]
int core_first_bad_step(SEXP merge) { return hk::first_bad_step(hk::dendrogram_of(merge)) + 1; }

// [[Rcpp::export(rng = false)]]
SEXP core_peak_heights(SEXP merge, SEXP height) {
  return Rcpp::wrap(hk::peak_heights(hk::dendrogram_of(merge, height)));
}

// [[Rcpp::export(rng = false)]]
SEXP core_step_sizes(SEXP merge) {
  const hk::Layout layout(hk::dendrogram_of(merge));
  return Rcpp::IntegerVector(layout.size.end() - Rf_nrows(merge), layout.size.end());
}

// [[Rcpp::export(rng = false)]]
SEXP core_leaf_order(SEXP merge) {
  const hk::Dendrogram tree = hk::dendrogram_of(merge);
  const Rcpp::IntegerVector order(tree.leaves());
  hk::write_leaf_order(tree.left, tree.right, hk::writable_integers(order));
  return order;
}

// The group of each leaf and of each step, and the depth of each leaf in its group.
// [[Rcpp::export(rng = false)]]
SEXP core_cut(SEXP merge, SEXP made) {
  const hk::Dendrogram tree = hk::dendrogram_of(merge);
  const hk::Cut cut = hk::cut(tree, {LOGICAL_RO(made), tree.steps()});
  const hk::Span<const Index> group(cut.group);
  return Rcpp::List::create(
      Named("leaf") = hk::to_r_indices(group.slice(0, tree.leaves())),
      Named("step") = hk::to_r_indices(group.slice(tree.leaves(), group.size())),
      Named("depth") = Rcpp::IntegerVector(cut.depth.begin(), cut.depth.begin() + tree.leaves()));
}

// The fields of an `hc_groups` that the cut alone decides.
// [[Rcpp::export(rng = false)]]
SEXP core_groups(SEXP tree, SEXP made, int min_size, bool left_to_right) {
  const hk::Dendrogram merges =
      hk::dendrogram_of(hk::element(tree, "merge"), hk::element(tree, "height"));
  const hk::Span<const int> steps(LOGICAL_RO(made), merges.steps());
  const hk::Numbering groups = hk::number_groups(
      hk::cut(merges, steps), merges.leaves(), min_size,
      left_to_right ? hk::integers_of(hk::element(tree, "order")) : hk::Span<const int>());
  const auto [low, high] = hk::heights_of_cut(merges, steps);
  return Rcpp::List::create(Named("cluster") = hk::to_r_indices(groups.group),
                            Named("size") = groups.size, Named("k") = hk::count_of(groups.size),
                            Named("h_range") = std::isnan(low) ? Rcpp::NumericVector(2, NA_REAL)
                                                               : Rcpp::NumericVector{low, high});
}

// [[Rcpp::export(rng = false)]]
SEXP core_cophenetic(SEXP merge, SEXP height, SEXP attributes) {
  return hk::in_session(R_NilValue, [&](hk::Context& context) {
    const hk::Dendrogram tree = hk::dendrogram_of(merge, height);
    const Index n = tree.leaves();
    Rcpp::RObject result = hk::allocate_dist(n, attributes, context);
    hk::write_rows(hk::CopheneticRows(tree, hk::sequence(n)), n, REAL(result), context);
    return result;
  });
}

// `a` is a tree and `b` a tree or a `dist`, in which the shared objects are in increasing order.
// [[Rcpp::export(rng = false)]]
SEXP core_cophenetic_correlation(SEXP a, SEXP in_a, SEXP b, SEXP in_b) {
  return hk::in_session(R_NilValue, [&](hk::Context& context) {
    const auto rows = [](SEXP x, SEXP objects) -> std::unique_ptr<hk::DistanceRows> {
      if (TYPEOF(x) == REALSXP) {
        return std::make_unique<hk::StoredRows>(REAL_RO(x), hk::dist_size(x),
                                                hk::from_r_indices(objects));
      }
      return std::make_unique<hk::CopheneticRows>(
          hk::dendrogram_of(hk::element(x, "merge"), hk::element(x, "height")),
          hk::from_r_indices(objects));
    };
    return Rcpp::wrap(hk::correlate_rows(*rows(a, in_a), *rows(b, in_b), Rf_length(in_a), context));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_optimal_swaps(SEXP merge, SEXP space) {
  return hk::in_session(hk::element(space, "labels"), [&](hk::Context& context) {
    const hk::Space distances(space, R_NilValue, context);
    const std::vector<char> swaps =
        hk::optimal_swaps(hk::dendrogram_of(merge), distances.source(),
                          hk::from_r_indices(hk::element(space, "objects")), context);
    return Rcpp::LogicalVector(swaps.begin(), swaps.end());
  });
}
