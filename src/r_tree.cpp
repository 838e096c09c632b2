// Bindings for checking, reading and comparing trees.
#include "r_space.h"
#include "tree/cophenetic.h"
#include "tree/leaf_order.h"
#include "tree/merges.h"

using hk::Index;

// [[Rcpp::export(rng = false)]]
const char* core_bad_field(SEXP tree) { return hk::bad_field(tree); }

// 0 for a sound `merge`.
// [[Rcpp::export(rng = false)]]
int core_first_bad_step(SEXP merge) { return hk::first_bad_step(hk::dendrogram_of(merge)) + 1; }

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
