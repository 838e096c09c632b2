// These run on worker threads, so Armadillo must not print to R's console or start threads.
#define ARMA_WARN_LEVEL 0
#define ARMA_DONT_USE_OPENMP
#include "r_algebra.h"

#include <RcppArmadillo/Lighter>

namespace hk {
namespace {

void regress_out(Panel series, Panel factors) {
  arma::mat design(factors.values, factors.days, factors.series);
  // Scaling keeps a factor in small units from being taken for rounding noise.
  design.each_row() -= arma::mean(design);
  design = arma::join_rows(arma::ones(factors.days), arma::normalise(design));
  const arma::mat all_days = arma::orth(design);
  for (Index s = 0; s < series.series; ++s) {
    arma::vec y(series[s].data(), series.days, false, true);
    if (y.is_finite()) {
      y -= all_days * (all_days.t() * y);
      continue;
    }
    const arma::uvec seen = arma::find_finite(y);
    if (seen.is_empty()) continue;
    const arma::mat basis = arma::orth(arma::mat(design.rows(seen)));
    const arma::vec observed = y.elem(seen);
    y.elem(seen) = observed - basis * (basis.t() * observed);
  }
}

double euclidean_shortfall(const PairSource& distances, Span<const Index> objects) {
  arma::mat gram(objects.size(), objects.size());
  distances.block(objects, objects, gram.memptr());
  gram = arma::square(gram);
  gram.each_row() -= arma::mean(gram, 0);
  gram.each_col() -= arma::mean(gram, 1);
  arma::vec values;
  if (!gram.is_finite() || !arma::eig_sym(values, arma::mat(arma::symmatu(gram)))) return kNaN;
  return std::max(0.0, values.max());
}

}  // namespace

const Algebra& armadillo() {
  static const Algebra algebra{regress_out, euclidean_shortfall};
  return algebra;
}

}  // namespace hk
