// These run on worker threads, so Armadillo must not print to R's console or start threads.
#define ARMA_WARN_LEVEL 0
#define ARMA_DONT_USE_OPENMP
#include "r_algebra.h"

#include <RcppArmadillo/Lighter>

#include "simd/loops.h"

namespace hk {
namespace {

constexpr arma::uword kMostSteps = 500;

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

// The squared distances, centred by row and column, times `x`, which has mean 0.
arma::vec times_centred_squares(const Triangle& distances, const arma::vec& x, Context& context) {
  const Index n = distances.size();
  arma::vec result(n, arma::fill::zeros);
  for (Index row = 0; row + 1 < n; ++row) {
    const double* d = distances.values() + (row_origin(n, row) + row + 1);
    const double* later = x.memptr() + row + 1;
    double* out = result.memptr() + row + 1;
    const double own = x[row];
    result[row] += vectorised(context.wide_vectors(), [&](auto target) HK_KERNEL {
      return sum_values<Vec<decltype(target)>>(n - row - 1, [=](auto at) HK_KERNEL {
        at.put(out, at(out) + at(d) * at(d) * own);
        return at(d) * at(d) * at(later);
      });
    });
    if (row % 256 == 0) context.checkpoint();
  }
  return result - arma::mean(result);
}

// That matrix's greatest eigenvalue, by the method of Lanczos (1950). A full decomposition would
// take cubic time, and could not be interrupted.
double euclidean_shortfall(const Triangle& distances, Context& context) {
  const arma::uword n = distances.size();
  std::vector<arma::vec> basis;
  std::vector<double> diagonal;
  std::vector<double> beside;
  // Any start will do that has no pattern in common with the data.
  arma::vec next = arma::sin(arma::square(arma::regspace(1, static_cast<double>(n))));
  next -= arma::mean(next);
  double size = 0;
  for (arma::uword steps = 1, next_look = 16;; ++steps) {
    basis.emplace_back(arma::normalise(next));
    next = times_centred_squares(distances, basis.back(), context);
    if (!next.is_finite()) return kNaN;
    size = std::max(size, arma::norm(next));
    diagonal.push_back(arma::dot(next, basis.back()));
    for (int round = 0; round < 2; ++round) {
      for (const arma::vec& earlier : basis) next -= arma::dot(next, earlier) * earlier;
      next -= arma::mean(next);
    }
    const double left = arma::norm(next);
    const bool complete = steps == std::min(n - 1, kMostSteps) || left <= 1e-13 * size;
    if (complete || steps == next_look) {
      arma::mat small = arma::diagmat(arma::vec(diagonal));
      for (arma::uword i = 1; i < steps; ++i) small(i, i - 1) = small(i - 1, i) = beside[i - 1];
      arma::vec values;
      arma::mat vectors;
      if (!arma::eig_sym(values, vectors, small)) return kNaN;
      const double error = left * std::fabs(vectors.back());
      if (error <= 1e-8 * std::fabs(values.back())) return std::max(0.0, values.back());
      // Too large a constant does no harm.
      if (complete) return std::max(0.0, values.back() + error);
      next_look += next_look / 2;
    }
    beside.push_back(left);
  }
}

}  // namespace

const Algebra& armadillo() {
  static const Algebra algebra{regress_out, euclidean_shortfall};
  return algebra;
}

}  // namespace hk
