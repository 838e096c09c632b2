// Bindings for cutting trees. All but core_plain_cut() trust R to have checked their arguments.
// A `rule` is a list with `min_size`, and `h` or else `steps`.
#include "r_space.h"

using hk::Index;
using Rcpp::Named;

namespace {

hk::Dendrogram merges_of(SEXP tree) {
  return hk::dendrogram_of(hk::element(tree, "merge"), hk::element(tree, "height"));
}

std::vector<int> steps_of(const hk::Dendrogram& tree, SEXP rule) {
  SEXP height = hk::element(rule, "h");
  if (height != R_NilValue) return hk::steps_up_to(tree, Rf_asReal(height));
  std::vector<int> made(std::max(0, Rf_asInteger(hk::element(rule, "steps"))), 1);
  made.resize(tree.steps());
  return made;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP steps_made(SEXP tree, SEXP rule) {
  const std::vector<int> made = steps_of(merges_of(tree), rule);
  return Rcpp::LogicalVector(made.begin(), made.end());
}

// [[Rcpp::export(rng = false)]]
SEXP core_tie_around(SEXP height, int steps) {
  const auto [before, after] = hk::tie_around(hk::doubles_of(height), steps);
  return Rcpp::IntegerVector{before, after};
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

// An `hc_groups` of the leaves. `labels` is text, or NULL.
// [[Rcpp::export(rng = false)]]
SEXP core_groups(SEXP tree, SEXP labels, SEXP rule, bool left_to_right, SEXP version) {
  static const hk::ListClass hc_groups(
      "hc_groups", {"cluster", "size", "k", "h_range", "tree", "rule", "last_number", "version"});
  const hk::Dendrogram merges = merges_of(tree);
  const std::vector<int> made = steps_of(merges, rule);
  const hk::Numbering numbering = hk::number_groups(
      hk::cut(merges, made), merges.leaves(), Rf_asInteger(hk::element(rule, "min_size")),
      left_to_right ? hk::integers_of(hk::element(tree, "order")) : hk::Span<const int>());
  const auto [low, high] = hk::heights_of_cut(merges, made);
  const Rcpp::Shield<SEXP> groups(hc_groups.make());
  auto add = [&, next = 0](SEXP field) mutable { return SET_VECTOR_ELT(groups, next++, field); };
  Rf_setAttrib(add(hk::to_r_indices(numbering.group)), R_NamesSymbol, labels);
  add(Rcpp::wrap(numbering.size));
  SEXP k = add(Rf_ScalarInteger(hk::count_of(numbering.size)));
  double* range = REAL(add(Rf_allocVector(REALSXP, 2)));
  range[0] = std::isnan(low) ? NA_REAL : low;
  range[1] = std::isnan(low) ? NA_REAL : high;
  for (SEXP field : {tree, rule, k, version}) add(field);
  return groups;
}

// What hc_cut(tree, k) returns if that needs no conversion, message or series; otherwise NULL.
// [[Rcpp::export(rng = false)]]
SEXP core_plain_cut(SEXP tree, SEXP k, SEXP version) {
  static const hk::ListClass rules(nullptr, {"k", "h", "min_size", "steps"});
  if (hk::count_in(k) == 0 || Rf_isObject(k) || !Rf_inherits(tree, "hclust") ||
      *hk::bad_field(tree) != 0) {
    return R_NilValue;
  }
  SEXP labels = hk::element(tree, "labels");
  const bool bare_text = TYPEOF(labels) == STRSXP && XLENGTH(labels) > 0 && !Rf_isObject(labels) &&
                         Rf_getAttrib(labels, R_NamesSymbol) == R_NilValue && !Rf_isArray(labels);
  if (labels != R_NilValue && !bare_text) return R_NilValue;
  SEXP recipe = hk::element(tree, "recipe");
  if (recipe != R_NilValue &&
      (hk::text_of(hk::element(recipe, "kind")) == "series" ||
       hk::count_in(hk::element(recipe, "version")) != hk::count_in(version))) {
    return R_NilValue;
  }
  const hk::Dendrogram merges = merges_of(tree);
  const Index steps = merges.leaves() - hk::count_in(k);
  if (steps < 0 || hk::tie_around(merges.height, steps).second > steps) {
    return R_NilValue;
  }
  const Rcpp::Shield<SEXP> rule(rules.make());
  SET_VECTOR_ELT(rule, 0, k);
  SET_VECTOR_ELT(rule, 2, Rf_ScalarInteger(1));
  SET_VECTOR_ELT(rule, 3, Rf_ScalarInteger(steps));
  return core_groups(tree, labels, rule, false, version);
}
