#' Walk-forward groups without look-ahead
#'
#' `hc_roll()` fits and cuts a tree on each of a series of windows. `hc_asof()` gives the groups
#' that were in effect on any dates, which is the join that a backtest needs.
#'
#' A fit through observation `t` takes effect `lag` observations later. Changing or deleting data
#' after `t` therefore changes no group in effect up to `t + lag`. Fits are counted from the start
#' of the data, so adding data at the end moves none of them.
#'
#' Group numbers carry over from one fit to the next by optimal matching, and a number that has been
#' retired is never used again. A window with fewer than `k` series to fit gives no groups.
#'
#' @inheritParams hc_series
#' @inheritParams hc_tree
#' @param k The number of groups.
#' @param window The number of observations in each window.
#' @param every The number of observations between fits.
#' @param lag After how many observations a fit takes effect; at least 1.
#' @param universe A logical table, dates by series, of which series could be held at the time. A
#'   fit uses its latest row on or before the fit's last day. A series that it lacks is left out.
#'   Without dates it must have the rows of `x`.
#' @param margin If given, a series leaves a group that still exists only when its mean correlation
#'   with the new group is higher by this much. That cuts turnover.
#' @param ... `linkage`, `distance`, `transform`, `end`, `remove` and `min_obs`, as in
#'   [hc_series()], and `min_size`, as in [hc_cut()].
#' @return `hc_roll()` returns an `hc_roll` object, with these methods:
#'   * `as.data.frame()` has a row for each fit and series: `fit_end`, `effective_from` (`NA` if
#'     that lies beyond the data), `id`, `group` and `status`. The status is `"fitted"`,
#'     `"assigned"`, `"held"` (by `margin`), `"too_short"`, `"constant"`, `"outside"` (the universe)
#'     or `"no_group"`.
#'   * `summary()` has a row for each fit. Its `turnover` is the share of the series with a group in
#'     both this fit and the last whose group has changed.
#'   * `plot()` shows each series' group over time.
#'
#'   `hc_asof()` returns an integer matrix, dates by series, which is `NA` before the first fit
#'   takes effect.
#' @export
#' @examples
#' roll <- hc_roll(sp500_px, k = 4, every = 63)
#' summary(roll)[1:4, ]
#' hc_asof(roll, c("2011-06-30", "2014-06-30"))[, 1:8]
#' plot(roll)
hc_roll <- function(x, k, window = 252, every = 21, lag = 1, universe = NULL, margin = NULL, ...,
                    workers = NULL) {
  settings <- list(
    k = check_count(k, "k"), window = check_count(window, "window", 3),
    every = check_count(every, "every"), lag = check_count(lag, "lag"), margin = margin
  )
  if (!is.null(margin) && (!is_number(margin) || margin < 0)) {
    abort("argument", "`margin` must be one number, 0 or more, not ", describe(margin), ".")
  }
  job <- roll_job(x, settings, universe, ...)
  ends <- seq(settings$window, nrow(job$values), by = settings$every)
  fits <- map_tasks(as.list(ends), "fit_roll_window", job, workers, "Fitting windows")
  history <- chain_fits(fits, margin)
  unfit <- sum(colSums(!is.na(history$group)) == 0)
  if (unfit) {
    inform("too_few", unfit, " of the ", length(ends), " windows have too few series for groups.")
  }
  in_given_order <- function(by_fit) {
    `colnames<-`(t(by_fit[job$given, , drop = FALSE]), colnames(job$values)[job$given])
  }
  structure(list(
    group = in_given_order(history$group), status = in_given_order(history$status), ends = ends,
    times = job$recipe$days, recipe = job$recipe, settings = job$settings, version = format_version
  ), class = "hc_roll")
}

# Every transform looks only backwards, so it is applied once to all the data.
roll_job <- function(x, settings, universe, ..., linkage = "ward.D2", distance = "spearman",
                     transform = "none", end = NULL, remove = NULL, min_obs = 60, min_size = 1) {
  check_no_dots(...)
  series <- through(read_series(x, "x"), end)
  names <- colnames(series$values)
  check_count(settings$k, "k", most = length(names))
  settings$min_size <- check_count(min_size, "min_size")
  settings$has_universe <- !is.null(universe)
  recipe <- series_recipe(series, linkage, distance, transform, remove, min_obs)
  # Only the universe sets the calendar, on the days when it has members.
  traded <- series
  if (!is.null(universe)) {
    universe <- read_universe(universe, series)
    series$values[, attr(universe, "unlisted")] <- NA
    traded$values <- replace(series$values, !universe & rowSums(universe) > 0, NA)
  }
  place_window(recipe, traded, settings$window)
  recipe <- place_window(recipe, traded, NULL)
  sorted <- in_name_order(seq_along(names), names)
  values <- columns_of(window_values(series, recipe), sorted)
  if (missing(transform)) check_not_prices(values[seq_len(settings$window), , drop = FALSE])
  universe <- universe[match(recipe$days, series$times), sorted, drop = FALSE]
  list(
    values = values, recipe = recipe, settings = settings, universe = universe,
    given = order(sorted)
  )
}

read_universe <- function(universe, series) {
  names <- colnames(series$values)
  named <- !is.null(colnames(universe))
  table <- read_series(universe, "universe")
  columns <- if (!named && ncol(table$values) == length(names)) {
    seq_along(names)
  } else {
    match(names, colnames(table$values))
  }
  if (all(is.na(columns)) || !all(table$values %in% c(0, 1, NA))) {
    abort("argument", "`universe` must be a logical table whose columns are named as those of `x`.")
  }
  inside <- align_rows(table, series, "universe", as_of = TRUE)[, columns, drop = FALSE]
  unknown <- if (named) which(!colnames(table$values) %in% names)
  if (length(unknown)) {
    inform(
      "universe", "`x` has no series for ", name_items(unknown, colnames(table$values), "column"),
      " of `universe`."
    )
  }
  structure(!is.na(inside) & inside == 1, unlisted = which(is.na(columns)))
}

# The groups of one window, numbered afresh, and with a margin each series' mean correlation with
# each.
fit_roll_window <- function(job, end) {
  settings <- job$settings
  rows <- seq(to = end, length.out = settings$window)
  count <- ncol(job$values)
  inside <- if (is.null(job$universe)) seq_len(count) else which(job$universe[end, ])
  recipe <- job$recipe
  recipe$days <- recipe$days[rows]
  prepared <- prepare_window(job$values[rows, inside, drop = FALSE], recipe)
  space <- prepared$space
  fit <- list(group = rep(NA_integer_, count), status = rep("outside", count))
  n <- length(space$objects)
  if (n >= max(settings$k, 2L)) {
    rule <- list(k = settings$k, min_size = settings$min_size, steps = n - settings$k)
    groups <- cut_by(fit_prepared(prepared, recipe, space$x), rule, space = space)
    fit$group[inside] <- groups$cluster
    if (!is.null(settings$margin) && groups$k > 0L) {
      usable <- match(space$labels, colnames(job$values))
      fit$affinity <- matrix(NA_real_, count, groups$k)
      fit$affinity[usable, ] <- mean_correlations(space, leaf_groups(groups))
    }
  }
  fit$status[inside] <- status_of(prepared$status, fit$group[inside])
  fit
}

# Of each series in a space with the fitted members of each group, other than itself.
mean_correlations <- function(space, group) {
  if (!is_complement(space$distance)) space$metric <- match("pearson", metric_names)
  members <- members_by(group, space)
  own <- matrix(0, ncol(space$x), length(members$sizes))
  own[cbind(members$objects, group[members$leaves])] <- 1
  others <- rep(members$sizes, each = nrow(own)) - own
  ifelse(others > 0, 1 - core_group_sums(space, members) / others, NA)
}

# Carries numbers from each fit to the next. Returns `group` and `status`, series by fits.
chain_fits <- function(fits, margin) {
  before <- rep(NA_integer_, length(fits[[1L]]$group))
  last_number <- 0L
  for (i in seq_along(fits)) {
    fit <- fits[[i]]
    numbers <- best_numbers(fit$group, before, max(0L, fit$group, na.rm = TRUE))
    fresh <- which(is.na(numbers))
    numbers[fresh] <- last_number + seq_along(fresh)
    last_number <- last_number + length(fresh)
    group <- numbers[fit$group]
    if (!is.null(fit$affinity)) {
      with_group <- function(g) fit$affinity[cbind(seq_along(g), g)]
      held <- which(
        group != before & with_group(fit$group) - with_group(match(before, numbers)) < margin
      )
      group[held] <- before[held]
      fits[[i]]$status[held] <- "held"
    }
    before <- fits[[i]]$group <- group
  }
  list(
    group = do.call(cbind, lapply(fits, `[[`, "group")),
    status = do.call(cbind, lapply(fits, `[[`, "status"))
  )
}

check_roll <- function(roll, arg = "roll") {
  if (!inherits(roll, "hc_roll")) {
    abort("argument", "`", arg, "` must be the result of `hc_roll()`, not ", describe(roll), ".")
  }
  check_version(roll$version, arg)
  roll
}
