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
                      window = NULL, end = NULL, remove = NULL, min_obs = 60, keep_data = TRUE) {
  check_flag(keep_data, "keep_data")
  series <- through(read_series(x, "x"), end)
  recipe <- series_recipe(series, linkage, distance, transform, remove, min_obs)
  recipe <- place_window(recipe, series, if (!is.null(window)) check_count(window, "window", 3))
  values <- window_values(series, recipe)
  if (missing(transform)) check_not_prices(values)
  prepared <- prepare_window(values, recipe)
  check_enough_series(prepared$status)
  report_status(prepared$status, recipe)
  tree <- fit_prepared(prepared, recipe, if (keep_data) series$values)
  tree$call <- match.call()
  tree
}

series_recipe <- function(series, linkage, distance, transform, remove, min_obs) {
  c(list(kind = "series"), check_method(linkage, distance, 2), list(
    transform = match_choice(transform, transform_names, "transform"),
    remove = read_removal(remove, series), min_obs = check_count(min_obs, "min_obs", 3),
    times = series$times, clock = series$clock, order = if (is.unsorted(series$order)) series$order
  ))
}

check_enough_series <- function(status) {
  if (sum(status == "fitted") < 2L) {
    abort(
      "too_few", "At least two series must vary and cover 90% of the window, but ",
      sum(status == "fitted"),
      " of the ", count_text(length(status)), " in `x` do. Choose another `window` or `end`."
    )
  }
}

fit_prepared <- function(prepared, recipe, data) {
  space <- prepared$space
  labels <- space$labels[space$objects]
  leaves <- in_name_order(seq_along(labels), labels)
  fields <- core_fit_series(
    space$x, space$objects[leaves], leaves, space$metric, match(recipe$linkage, linkage_names),
    memory_budget(), labels
  )
  recipe$status <- prepared$status
  with_recipe(
    new_hclust(fields, labels, recipe$linkage, quote(hc_series()), recipe$distance), recipe, data
  )
}

is_series <- function(tree) identical(.subset2(tree, "recipe")$kind, "series")

status_text <- function(status, recipe, list_of) {
  reasons <- c(
    assigned = "too short to fit, so assigned after the cut",
    too_short = paste("no group, with under", min(recipe$min_obs, length(recipe$days)), "days"),
    constant = "no group, being constant"
  )
  found <- intersect(names(reasons), status)
  vapply(found, function(s) paste0(reasons[[s]], ": ", list_of(names(status)[status == s])), "")
}

report_status <- function(status, recipe) {
  lines <- status_text(status, recipe, function(names) enumerate(quoted(names), 12L))
  if (length(lines)) {
    inform("series", paste0("Series ", sub("^no", "with no", lines), ".", collapse = "\n"))
  }
}

status_of <- function(status, group) {
  replace(unname(status), is.na(group) & status %in% c("fitted", "assigned"), "no_group")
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
      name_items(seq_along(short), short, "series", "series"), " cannot be assigned."
    )
  } else if (length(short) && groups$k > 0L) {
    cluster[short] <- price_groups(
      groups, space, space$x[, short, drop = FALSE], "linkage", FALSE
    )$group
  }
  set_cluster(groups, cluster)
}

series_features <- function(recipe) {
  removed <- if (is.matrix(recipe$remove)) {
    list_names(colnames(recipe$remove))
  } else {
    if (!is.null(recipe$remove)) "the equal-weighted market"
  }
  list(
    features = paste0(
      switch(recipe$transform,
        none = "the values as given",
        log_return = "log returns",
        return = "simple returns",
        change = "changes"
      ),
      if (!is.null(removed)) paste(", less their regression on", removed)
    ),
    scaling = switch(recipe$distance,
      spearman = "each series ranked, centred and given unit length",
      pearson = ,
      mantegna = "each series centred and given unit length",
      cosine = "each series given unit length",
      "none"
    )
  )
}

series_spec <- function(recipe) {
  status <- recipe$status
  span <- time_text(range(recipe$days), recipe$clock)
  c(series_features(recipe), list(
    universe = paste(
      count_text(length(status)), "series, of which", count_text(sum(status == "fitted")), "fitted"
    ),
    window = paste0(count_text(length(recipe$days)), " observations, ", span[1L], " to ", span[2L]),
    exclusions = status_text(status, recipe, list_names)
  ))
}
