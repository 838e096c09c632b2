// Bindings for scoring groups and assigning to them. Arguments have been checked in R.
#include "analysis/assign.h"
#include "analysis/matching.h"
#include "analysis/quality.h"
#include "r_space.h"

using hk::Index;
using Rcpp::Named;

// [[Rcpp::export(rng = false)]]
SEXP core_distances_from(SEXP space, int object, SEXP others) {
  return hk::in_session(hk::element(space, "labels"), [&](hk::Context& context) {
    const hk::Space distances(space, R_NilValue, context);
    const Index row = object - 1;
    Rcpp::NumericVector result(XLENGTH(others));
    distances.source().block({&row, 1}, hk::from_r_indices(others), result.begin());
    for (double& value : result) value /= distances.unit();
    return result;
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_member_fit(SEXP space, SEXP members, bool silhouettes) {
  return hk::in_session(hk::element(space, "labels"), [&](hk::Context& context) {
    const hk::Space distances(space, R_NilValue, context);
    hk::MemberFit fit =
        hk::fit_of_members(distances.crossing(), hk::members_of(members), silhouettes, context);
    for (double& value : fit.within) value /= distances.unit();
    return Rcpp::List::create(Named("within") = fit.within, Named("silhouette") = fit.silhouette);
  });
}

// Objects by groups: the sum of the distances from every object of the space to the members.
// [[Rcpp::export(rng = false)]]
SEXP core_group_sums(SEXP space, SEXP members) {
  return hk::in_session(hk::element(space, "labels"), [&](hk::Context& context) {
    const hk::Space distances(space, R_NilValue, context);
    const hk::Members groups = hk::members_of(members);
    const Index n = distances.source().size();
    Rcpp::NumericMatrix result(n, groups.groups());
    double* out = result.begin();
    hk::pass_over_groups(distances.crossing(), hk::sequence(n), groups, hk::Reduction::kSum,
                         context, [&](Index i, const double* sums, int) {
                           for (hk::Offset g = 0; g < groups.groups(); ++g)
                             out[g * n + i] = sums[g] / distances.unit();
                         });
    return result;
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_score_cuts(SEXP space, SEXP members, SEXP cuts) {
  return hk::in_session(hk::element(space, "labels"), [&](hk::Context& context) {
    const hk::Space distances(space, R_NilValue, context);
    std::vector<std::vector<Index>> groups;
    for (R_xlen_t c = 0; c < XLENGTH(cuts); ++c)
      groups.push_back(hk::from_r_indices(VECTOR_ELT(cuts, c)));
    const hk::CutScores scores =
        hk::score_cuts(distances.crossing(), hk::members_of(members), groups, context);
    return Rcpp::List::create(
        Named("silhouette") = scores.silhouette, Named("scatter") = scores.scatter,
        Named("squared_scatter") = scores.squared_scatter, Named("unit") = distances.unit());
  });
}

// Prices the groups for every object of the matrix `others`. Without `detail`, only the group.
// [[Rcpp::export(rng = false)]]
SEXP core_assign(SEXP space, SEXP others, int count, SEXP members, SEXP pricing, bool detail,
                 SEXP labels) {
  return hk::in_session(labels, [&](hk::Context& context) {
    const hk::Space distances(space, others, context);
    const double unit = distances.unit();
    auto shift = Rcpp::as<std::vector<double>>(hk::element(pricing, "shift"));
    for (double& value : shift) value *= unit;
    const auto reduction =
        static_cast<hk::Reduction>(Rf_asInteger(hk::element(pricing, "reduction")) - 1);
    const Index detailed = detail ? count : 0;
    std::vector<Index> group(count);
    std::vector<Index> runner_up(detailed);
    std::vector<double> cost(detailed);
    std::vector<double> runner_up_cost(detailed);
    hk::assign(distances.crossing(), hk::sequence(count), hk::members_of(members),
               {reduction, hk::doubles_of(hk::element(pricing, "scale")), shift}, detail, context,
               [&](Index i, const hk::Assignment& best) {
                 group[i] = best.group;
                 if (!detail) return;
                 runner_up[i] = best.runner_up;
                 cost[i] = best.cost / unit;
                 runner_up_cost[i] = best.runner_up_cost / unit;
               });
    return Rcpp::List::create(Named("group") = hk::to_r_indices(group), Named("cost") = cost,
                              Named("runner_up") = hk::to_r_indices(runner_up),
                              Named("runner_up_cost") = runner_up_cost);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_match_groups(SEXP now, SEXP before, int groups) {
  return hk::in_session(R_NilValue, [&](hk::Context& context) {
    return hk::to_r_indices(
        hk::match_groups(hk::from_r_indices(now), hk::from_r_indices(before), groups, context));
  });
}
