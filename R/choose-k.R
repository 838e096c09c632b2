#' Score the cuts of a tree
#'
#' Scores each number of groups from one pass over all pairs of objects, so the time grows with the
#' square of their number, and hardly with that of the `k`. No score settles the choice: look for a
#' `k` that several favour, and check it with [hc_stability()].
#'
#' @inheritParams hc_cut
#' @param k The numbers of groups to score. Of the default, those above the number of objects are
#'   dropped.
#' @param data The rows or the `dist` behind a tree that does not carry them, which is tested
#'   against it. Without either, only `height` and `gap` are known.
#' @return A data frame with a `plot()` method. A score is `NA` where it is undefined.
#'   * `k`: the number of groups.
#'   * `height`: the height of the merge that leaves `k` groups.
#'   * `gap`: how much higher the next merge is. Larger is better.
#'   * `silhouette`: the mean silhouette width, in the tree's metric. Larger is better.
#'   * `calinski_harabasz`: the variance between groups over that within. Larger is better.
#'   * `wss`: the sum of squares within groups. It and `calinski_harabasz` need Euclidean, cosine
#'     or correlation distances.
#'   * `holdout`, for series: the tree is fitted again on the first three quarters of the window.
#'     In the last quarter, with the market removed, this is the correlation of a series with the
#'     mean of its peers, averaged over the series; a series alone counts as 0. Larger is
#'     better. On stocks, the other scores nearly always favour `k = 2`.
#' @export
#' @examples
#' scores <- hc_choose_k(hc_tree(USArrests, scale = "sd"), k = 2:8)
#' scores
#' plot(scores)
hc_choose_k <- function(tree, k = 2:30, data = NULL) {
  check_given(tree)
  tree <- check_tree(tree)
  n <- leaf_count(tree)
  if (missing(k)) k <- k[k <= n]
  if (!is.numeric(k) || !length(k)) {
    abort("argument", "`k` must hold whole numbers, not ", describe(k), ".")
  }
  k <- sort(unique(vapply(k, check_count, 1L, "k", most = n)))
  heights <- c(0, unname(tree$height), NA)
  unknown <- rep(NA_real_, length(k))
  result <- list(
    k = k, height = heights[n - k + 1L], gap = heights[n - k + 2L] - heights[n - k + 1L],
    silhouette = unknown, calinski_harabasz = unknown, wss = unknown
  )
  if (has_data(tree) || !is.null(data)) {
    space <- space_of(tree, data)
    result[c("silhouette", "calinski_harabasz", "wss")] <- score_cuts(tree, space, k)
    if (space$by_column) result$holdout <- unname(holdout_scores(space$window, tree$recipe, k))
  }
  structure(list2DF(result), class = c("hc_choose_k", "data.frame"))
}

leaf_groups_at <- function(tree, k) {
  core_cut(tree$merge, seq_along(tree$height) <= leaf_count(tree) - k)$leaf
}

score_cuts <- function(tree, space, k) {
  members <- members_by(leaf_groups_at(tree, max(k)), space)
  delegates <- members$leaves[cumsum(members$sizes)]
  # One group comes first, for the total sum of squares.
  cuts <- lapply(c(1L, k), function(k) leaf_groups_at(tree, k)[delegates])
  scores <- core_score_cuts(space, members, cuts, space$labels)
  if (is.na(scores$scatter[1L])) {
    abort(
      "missing_distance",
      "Some distances in `data` are missing, so the cuts cannot be scored. ",
      "Drop or impute those objects."
    )
  }
  wss <- if (is_complement(space$distance) && space$form == "natural") {
    2 * scores$scatter
  } else if (is_euclidean(space$distance) && !space$stored ||
    identical(space$distance, "mantegna") ||
    space$stored && looks_euclidean(space$x)) {
    scores$squared_scatter
  }
  wss <- c(wss, NA_real_)[seq_along(cuts)]
  total <- sum(members$mass)
  between <- ifelse(k > 1L & k < leaf_count(tree), 1, NA)
  ratio <- between * (wss[1L] - wss[-1L]) / (k - 1) / (wss[-1L] / (total - k))
  list(
    between * scores$silhouette[-1L], replace(ratio, is.nan(ratio), NA),
    wss[-1L] / scores$unit / scores$unit
  )
}

#' @rdname hc_choose_k
#' @param x The result of `hc_choose_k()`.
#' @param ... Passed to [plot.default()].
#' @export
plot.hc_choose_k <- function(x, ...) {
  titles <- c(
    holdout = "Holdout correlation", silhouette = "Mean silhouette",
    calinski_harabasz = "Calinski-Harabasz", gap = "Gap to the next merge",
    wss = "Sum of squares within"
  )
  check_fields(
    "argument", "x",
    k = is_table(x, c("k", intersect(names(titles), names(x)))) && all(is.finite(x$k))
  )
  shown <- Filter(function(score) any(is.finite(x[[score]])), intersect(names(titles), names(x)))
  if (!length(shown)) abort("argument", "`x` has no score to plot.")
  old <- graphics::par(
    mfrow = grDevices::n2mfrow(length(shown), asp = 1.2), mar = c(3.5, 4, 3.5, 1),
    mgp = c(2.2, 0.6, 0), las = 1
  )
  on.exit(graphics::par(old))
  for (score in shown) {
    values <- x[[score]]
    plot(
      x$k, values,
      type = "o", pch = 20, xlab = "Groups (k)", ylab = "", main = titles[[score]],
      bty = "l", ...
    )
    if (score == "wss") next
    best <- which.max(values)
    graphics::points(x$k[best], values[best], cex = 2, lwd = 2, col = "#D55E00")
    graphics::mtext(paste("highest at k =", x$k[best]), line = 0.2, cex = 0.65, col = "#D55E00")
  }
  invisible(x)
}
