// The dense algebra that decides no bit of a tree. Armadillo does it, on the calling thread.
#define ARMA_WARN_LEVEL 0
#define ARMA_DONT_USE_OPENMP
#include <RcppArmadillo/Lighter>

#include "r_session.h"

// Whether some points have the distances between `objects`, or with `squares` their roots: that is,
// whether the matrix of their inner products has no eigenvalue below -`tolerance` / 2 of its trace
// (Gower 1966). Cubic time, so for a sample.
// [[Rcpp::export(rng = false)]]
SEXP core_is_euclidean(SEXP d, SEXP objects, double tolerance, bool squares) {
  return hk::in_session(R_NilValue, [&](hk::Context&) {
    constexpr hk::Index kMostObjects = 1000;
    const hk::Triangle distances = hk::triangle_of(d);
    const std::vector<hk::Index> sample = hk::indices_of(objects, distances.size());
    hk::require(!sample.empty() && sample.size() <= kMostObjects);
    arma::mat products(sample.size(), sample.size());
    distances.block(sample, sample, products.memptr());
    // The fit itself names a pair whose distance is missing or infinite.
    if (!products.is_finite() || products.is_zero()) return Rf_ScalarLogical(1);
    if (products.min() < 0) return Rf_ScalarLogical(0);
    products /= products.max();
    if (!squares) products = arma::square(products);
    products *= -0.5;
    products.each_row() -= arma::mean(products, 0);
    products.each_col() -= arma::mean(products, 1);
    products.diag() += tolerance / 2 * arma::trace(products);
    arma::mat root;
    return Rf_ScalarLogical(static_cast<int>(arma::chol(root, arma::symmatu(products))));
  });
}
