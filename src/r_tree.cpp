// Bindings for reading, cutting and scoring trees. Arguments have been checked in R.
#include "analysis/assign.h"
#include "analysis/columns.h"
#include "analysis/quality.h"
#include "r_space.h"
#include "tree/cophenetic.h"
#include "tree/leaf_order.h"
#include "tree/merges.h"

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
bool core_all_finite(SEXP x) { return hk::all_finite(hk::doubles_of(x), hk::wide_vectors()); }

// 0 for a sound tree.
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

// `a` is a tree and `b` a tree or a `dist`, in which the shared objects are in increasing order.
// [[Rcpp::export(rng = false)]]
SEXP core_cophenetic_correlation(SEXP a, SEXP in_a, SEXP b, SEXP in_b) {
  return hk::in_session(R_NilValue, [&](hk::Context& context) {
    const auto rows = [](SEXP x, SEXP objects) -> std::unique_ptr<hk::DistanceRows> {
      if (TYPEOF(x) == REALSXP) {
        const int n = Rf_asInteger(Rf_getAttrib(x, Rf_install("Size")));
        return std::make_unique<hk::StoredRows>(REAL_RO(x), n, hk::from_r_indices(objects));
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
