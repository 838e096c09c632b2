#' The correlations behind a tree
#'
#' Gives the correlations that a fit used, after any transform, removal and weighting. A heatmap or
#' a risk model then shows what the tree saw.
#'
#' Series that were not fitted are left out. Two that share too few days have a correlation of 0.
#' With missing days, the matrix need not be positive definite.
#'
#' @param x A tree from [hc_series()] or [hc_tree()] under a correlation or cosine distance, or its
#'   groups; or a roll with trees, for its last fit.
#' @inheritParams hc_peers
#' @return A symmetric matrix, in the order of the tree's `labels`. That is the order that
#'   `pheatmap::pheatmap(cluster_rows = tree)` and [stats::heatmap()] need.
#' @export
#' @examples
#' tree <- hc_series(sp500_px, remove = "market", halflife = 252)
#' rows <- as.dendrogram(tree)
#' heatmap(hc_cor(tree), rows, rows, symm = TRUE)
hc_cor <- function(x, data = NULL) {
  check_given(x)
  grouped <- inherits(x, c("hc_groups", "hc_roll"))
  tree <- if (grouped) groups_or_last_fit(x, "x")$tree else check_tree(x, "x")
  space <- space_of(tree, data)
  if (!has_correlations(space)) {
    abort(
      "argument", "The tree was fitted on distances that are no correlations. Fit it with ",
      "`distance = \"pearson\"` or `\"spearman\"`."
    )
  }
  objects <- space$objects
  if (space$stored) {
    d <- as_correlations(space)$x
  } else {
    d <- series_distances(as_correlations(space), objects)
    objects <- seq_along(objects)
  }
  `dimnames<-`(core_correlations(d, objects), list(tree$labels, tree$labels))
}

# Of a space or a recipe.
has_correlations <- function(x) is_choice(x[["distance"]], traits$metrics$angular)

# The space in which distances are 1 - correlation: its own, or else Pearson's.
as_correlations <- function(space) {
  if (space$stored && identical(space$distance, "mantegna")) space$x <- space$x^2 / 2
  if (!is_complement(space$metric)) space$metric <- "pearson"
  space[c("form", "distance")] <- list("natural", "pearson")
  space
}

series_distances <- function(space, objects) {
  x <- if (space$by_column) space$x else t(space$x)
  core_series_distances(
    x, objects, space$metric, list(Size = length(objects), class = "dist"), space$labels
  )
}

# The same, stored, for all the series that can have a group. Object i is series `columns[i]`.
correlation_space <- function(space) {
  series <- returns_space(space)
  n <- ncol(series$x)
  if (8 * choose(n, 2) > memory_budget()) {
    abort(
      "budget", "This needs the correlations of all ", count_text(n), " series at once, ",
      "which take ", bytes_text(8 * choose(n, 2)), ". Raise `options(hclustkit.memory)`, or use ",
      "`refine = FALSE`."
    )
  }
  if (space$stored && has_correlations(space)) {
    space <- as_correlations(with_assigned(space))
    space$x[is.na(space$x)] <- 1
    space$columns <- seq_len(n)
  } else {
    space <- as_correlations(series)
    # Complete series are measured faster among themselves.
    columns <- order(core_column_summary(space$x)$count < nrow(space$x))
    space[c("x", "stored", "columns", "labels", "objects")] <- list(
      series_distances(space, columns), TRUE, columns, space$labels[columns],
      match(space$objects, columns)
    )
  }
  space
}
