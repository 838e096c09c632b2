// Bindings for series and for resampling. Arguments have been checked in R.
#include "analysis/stability.h"
#include "r_algebra.h"
#include "r_fit.h"
#include "r_space.h"

namespace hk {
namespace {

// A copy of some columns of a matrix, which may be NULL.
class OwnedPanel {
 public:
  OwnedPanel(SEXP x, const std::vector<Index>& columns)
      : days_(x == R_NilValue ? 0 : Rf_nrows(x)),
        series_(count_of(columns)),
        values_(Offset{days_} * series_) {
    for (Index s = 0; s < series_; ++s) {
      std::copy_n(REAL_RO(x) + Offset{columns[s]} * days_, days_, view()[s].begin());
    }
  }
  explicit OwnedPanel(SEXP x) : OwnedPanel(x, sequence(x == R_NilValue ? 0 : Rf_ncols(x))) {}

  Panel view() const { return {values_.data(), days_, series_}; }

 private:
  Index days_;
  Index series_;
  Buffer<double> values_;
};

Original original_of(SEXP list) {
  return {dendrogram_of(element(list, "merge")), from_r_indices(element(list, "group")),
          Rf_asInteger(element(list, "cut_into")), Rf_asInteger(element(list, "branches"))};
}

// `jaccard` has a column for each replicate. `stays` and `seen` count replicates by leaf.
SEXP tally(const std::vector<Recurrence>& results, const Original& original) {
  Rcpp::NumericMatrix jaccard(original.scores(), count_of(results));
  Rcpp::IntegerVector stays(original.leaves());
  Rcpp::IntegerVector seen(original.leaves());
  double* next = jaccard.begin();
  for (const Recurrence& result : results) {
    next = std::copy(result.jaccard.begin(), result.jaccard.end(), next);
    for (Index leaf = 0; leaf < original.leaves(); ++leaf) {
      stays[leaf] += static_cast<int>(result.stays[leaf] == 1);
      seen[leaf] += static_cast<int>(result.stays[leaf] != kNone);
    }
  }
  return Rcpp::List::create(Rcpp::Named("jaccard") = jaccard, Rcpp::Named("stays") = stays,
                            Rcpp::Named("seen") = seen);
}

}  // namespace
}  // namespace hk

// How far the distances between some objects are from Euclidean, as a share of their sum of
// squares.
// [[Rcpp::export(rng = false)]]
SEXP core_euclidean_defect(SEXP d, int n, SEXP objects) {
  const std::vector<hk::Index> sample = hk::from_r_indices(objects);
  const hk::Index count = hk::count_of(sample);
  std::vector<double> values;
  for (hk::Index i = 0; i < count; ++i) {
    for (hk::Index j = i + 1; j < count; ++j)
      values.push_back(hk::Triangle(REAL_RO(d), n).at(sample[i], sample[j]));
  }
  if (*std::min_element(values.begin(), values.end()) < 0) return Rf_ScalarReal(hk::kInfinity);
  const double largest = *std::max_element(values.begin(), values.end());
  double squares = 0;
  for (double& value : values) {
    value /= largest;
    squares += value * value / count;
  }
  return hk::in_session(R_NilValue, [&](hk::Context& context) {
    const hk::Triangle scaled(values.data(), count);
    return Rf_ScalarReal(hk::armadillo().euclidean_shortfall(scaled, context) / squares);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_market(SEXP x, SEXP columns) {
  return Rcpp::wrap(hk::market_of(hk::OwnedPanel(x, hk::from_r_indices(columns)).view()));
}

// [[Rcpp::export(rng = false)]]
SEXP core_remove_factors(SEXP x, SEXP factors) {
  Rcpp::RObject result = Rf_duplicate(x);
  hk::remove_factors({REAL(result), Rf_nrows(x), Rf_ncols(x)}, hk::OwnedPanel(factors).view(),
                     hk::armadillo(), hk::wide_vectors());
  return result;
}

// Fits `columns` of x in that order, which decides ties; column columns[s] is leaf leaves[s].
// [[Rcpp::export(rng = false)]]
SEXP core_fit_series(SEXP x, SEXP columns, SEXP leaves, int metric, int linkage, double memory,
                     SEXP labels) {
  return hk::in_session(labels, [&](hk::Context& context) {
    const std::vector<hk::Index> leaf = hk::from_r_indices(leaves);
    const hk::OwnedPanel panel(x, hk::from_r_indices(columns));
    hk::Request request = hk::request_of(linkage, R_NilValue, hk::count_of(leaf));
    request.memory = memory;
    const auto fit = [&] {
      return hk::fit_series(panel.view(), hk::measure_of(metric, 2), request, hk::armadillo(),
                            context);
    };
    hk::Merges merges;
    hk::append_merges(merges, hk::blaming(leaf, fit), leaf, context);
    return hk::tree_fields(merges, context);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_bootstrap(SEXP job, SEXP seeds) {
  using hk::element;
  return hk::in_session(element(job, "labels"), [&](hk::Context& context) {
    const std::vector<hk::Index> leaves = hk::from_r_indices(element(job, "leaves"));
    const hk::OwnedPanel panel(element(job, "x"), hk::from_r_indices(element(job, "columns")));
    const hk::OwnedPanel factors(element(job, "factors"));
    hk::SeriesRecipe recipe{
        hk::measure_of(Rf_asInteger(element(job, "metric")), 2),
        hk::request_of(Rf_asInteger(element(job, "linkage")), R_NilValue, hk::count_of(leaves)),
        Rf_asLogical(element(job, "market")) != 0, factors.view(),
        Rf_asReal(element(job, "block"))};
    recipe.request.memory = Rf_asReal(element(job, "memory"));
    const hk::Original original = hk::original_of(element(job, "original"));
    return hk::tally(hk::bootstrap(panel.view(), leaves, recipe, original, hk::integers_of(seeds),
                                   hk::armadillo(), context),
                     original);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_draw_subset(int n, int count, int seed) {
  return hk::to_r_indices(hk::draw_subset(n, count, seed));
}

// [[Rcpp::export(rng = false)]]
SEXP core_draw_days(int days, double mean_block, int seed) {
  return hk::to_r_indices(hk::draw_days(days, mean_block, seed));
}

// [[Rcpp::export(rng = false)]]
SEXP core_recurrence(SEXP original_list, SEXP merge, SEXP leaves) {
  return hk::in_session(R_NilValue, [&](hk::Context& context) {
    const hk::Original original = hk::original_of(original_list);
    return hk::tally(
        {original.compare(hk::dendrogram_of(merge), hk::from_r_indices(leaves), context)},
        original);
  });
}
