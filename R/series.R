#' Cluster series observed over time
#'
#' Clusters the *columns* of a table of prices, returns or other series, on one window of dates.
#' Nothing after `end` affects the result, and neither does the order of the rows or columns.
#'
#' @section Gaps:
#' A missing day is never filled. Each pair of series is compared on the days that both have, and a
#' return across a missing price is missing. A day on which nothing trades is dropped: one without
#' values or, under a transform, one that repeats every price.
#'
#' * A series that covers at least 90% of the window is **fitted**: it is a leaf of the tree.
#' * A shorter one with `min_obs` days is **assigned** to a group by [hc_cut()].
#' * Any other, and any constant series, gets the group `NA`. A message names all of these.
#'
#' Two fitted series count as uncorrelated if one is constant on the days that they share.
#'
#' @section Geometry with gaps:
#' Distances measured on different days need not fit any set of points, which Ward, centroid and
#' median linkage assume. Adding one constant to all squared distances always mends that (Lingoes
#' 1971); for correlations it amounts to shrinking them all towards 0. Under `"ward.D2"` the
#' constant changes no merge, so the tree is exactly Ward's tree of a Euclidean configuration, and
#' its heights are reported without the constant. Under `"ward.D"`, `"centroid"` and `"median"` the
#' least such constant is computed and added.
#'
#' @param x A matrix or data frame with a column for each series, and dates as row names or in one
#'   column (`Date`, `POSIXct`, or text such as `"2020-01-31"`); an xts, zoo or ts object; or a long
#'   data frame of date, id and value. Without dates, the first row is the oldest.
#' @param linkage A linkage of [hc_tree()].
#' @param distance A metric of [dist()]. Minkowski's power is 2.
#' @param transform `"none"`, `"log_return"`, `"return"` or `"change"`. If it is not given and the
#'   columns look like prices, that is an error.
#' @param window How many observations to use, counted back from `end` after the transform. By
#'   default, all.
#' @param end The last date to use. By default, the last in `x`.
#' @param remove `"market"` (the mean of the fitted series on each day), or a table of factor
#'   *returns* with dates or with the rows of `x`. Each series is replaced by its residual from a
#'   regression on these within the window.
#' @param min_obs The fewest days with which a series gets a group. It is capped at the length of
#'   the window.
#' @param keep_data Whether the tree keeps `x` up to `end`. Assigning short series needs it, as do
#'   most functions that take groups.
#' @return A plain `hclust` object, with the elements `recipe` and `data` added.
#' @seealso [hc_stability()], [hc_sensitivity()], [hc_roll()] and `vignette("peer-groups")`.
#' @export
#' @examples
#' tree <- hc_series(sp500_close, transform = "log_return", window = 252)
#' groups <- hc_cut(tree, k = 12)
#' plot(groups, annotate = sp500_sectors[c("symbol", "sector")])
#' hc_peers(groups, "XOM", n = 5)
hc_series <- function(x, linkage = "ward.D2", distance = "spearman", transform = "none",
                      window = NULL, end = NULL, remove = NULL, min_obs = 60, keep_data = TRUE,
                      time = NULL, id = NULL, value = NULL, tz = NULL, universe = NULL,
                      max_stale = 10) {
  check_given(x)
  check_flag(keep_data, "keep_data")
  series <- open_series(x, list(
    linkage = linkage, distance = distance, transform = transform, end = end, remove = remove,
    min_obs = min_obs, time = time, id = id, value = value, tz = tz, universe = universe,
    max_stale = max_stale
  ))
  size <- if (!is.null(window)) check_count(window, "window", 3)
  recipe <- place_window(series$recipe, series$calendar, size)
  tree <- fit_calendar(series$calendar, recipe, if (keep_data) series$values, missing(transform))
  report_status(tree$recipe$status, recipe)
  tree$call <- match.call()
  tree
}

# The tree of a recipe's window.
fit_calendar <- function(calendar, recipe, data, refuse_prices = FALSE) {
  window <- window_values(calendar$values, recipe)
  if (refuse_prices) check_not_prices(window)
  space <- window_space(window, window_status(window, calendar$activity, recipe), recipe)
  if (length(space$objects) < 2L) {
    abort(
      "too_few", "At least two series must vary and trade through 90% of the window, but ",
      length(space$objects), " of the ", count_text(ncol(window)),
      " in `x` do. Choose another `window` or `end`."
    )
  }
  fit_window(space, recipe, data)
}

# Extends the groups of the leaves to all series.
add_unfitted <- function(groups, space) {
  status <- groups$tree$recipe$status
  cluster <- stats::setNames(rep(NA_integer_, length(status)), names(status))
  cluster[status == "fitted"] <- groups$cluster
  short <- names(status)[status == "assigned"]
  if (length(short) && !has_data(groups$tree)) {
    inform(
      "series", "The tree has no data, so ",
      name_items(seq_along(short), short, "series", "series"),
      " cannot be assigned. Fit with `keep_data = TRUE`."
    )
  } else if (length(short) && groups$k > 0L) {
    late <- space$x[, space$assigned, drop = FALSE]
    cluster[short] <- price_groups(groups, space, late, "linkage", FALSE)$group
  }
  set_cluster(groups, cluster)
}
