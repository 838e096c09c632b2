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
#' retired is never used again. A window with fewer than `k` series to fit gives no groups. A
#' message names the series that were left out of some fits.
#'
#' @inheritParams hc_series
#' @inheritParams hc_tree
#' @param k The number of groups.
#' @param window The number of observations in each window.
#' @param every The number of observations between fits.
#' @param lag After how many observations a fit takes effect; at least 1.
#' @param margin If given, a series leaves a group that still exists only when its mean correlation
#'   with the new group is higher by this much. That cuts turnover.
#' @param ... `linkage`, `distance`, `transform`, `end`, `remove` and `min_obs`, as in
#'   [hc_series()], and `min_size`, as in [hc_cut()].
#' @return `hc_roll()` returns an `hc_roll` object, with these methods:
#'   * `as.data.frame()` has a row for each fit and series: `fit_end`, `effective_from` (`NA` if
#'     that lies beyond the data), `id`, `group` and `status`. The status is `"fitted"`,
#'     `"assigned"`, `"held"` (by `margin`), `"no_group"`, or another of those in [hc_series()].
#'     For months and quarters, the dates are the last day of one and the first of another.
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
                    workers = NULL, time = NULL, id = NULL, value = NULL, tz = NULL,
                    max_stale = 10) {
  check_given(x, k)
  settings <- list(
    k = check_count(k, "k"), window = check_count(window, "window", 3),
    every = check_count(every, "every"), lag = check_count(lag, "lag"), margin = margin
  )
  if (!is.null(margin) && (!is_number(margin) || margin < 0)) {
    abort("argument", "`margin` must be one number, 0 or more, not ", describe(margin), ".")
  }
  reading <- list(
    time = time, id = id, value = value, tz = tz, universe = universe, max_stale = max_stale
  )
  job <- roll_job(x, settings, reading, ...)
  ends <- seq(settings$window, nrow(job$values), by = settings$every)
  fits <- map_tasks(as.list(ends), "fit_roll_window", job, workers, "Fitting windows")
  history <- chain_fits(fits, margin)
  in_given_order <- function(by_fit) {
    `colnames<-`(t(by_fit[job$given, , drop = FALSE]), colnames(job$values)[job$given])
  }
  recipe <- job$recipe
  recipe$universe <- NULL
  roll <- structure(list(
    group = in_given_order(history$group), status = in_given_order(history$status), ends = ends,
    times = times_at(recipe$times, recipe$days), recipe = recipe, settings = job$settings,
    version = format_version
  ), class = "hc_roll")
  report_left_out(roll)
  roll
}

# Those outside the universe were left out on request.
report_left_out <- function(roll) {
  unfit <- sum(rowSums(!is.na(roll$group)) == 0)
  if (unfit) {
    inform(
      "too_few", unfit, " of the ", nrow(roll$group), " windows have too few series for groups."
    )
  }
  left <- which(roll$status %in% c("too_short", "ended", "constant"))
  status <- stats::setNames(roll$status[left], colnames(roll$status)[col(roll$status)[left]])
  report_status(status, roll$recipe, roll$settings$window, "Left out of some fits:\n")
}

# Every transform looks only backwards, so it is applied once to all the data.
roll_job <- function(x, settings, reading, ..., linkage = "ward.D2", distance = "spearman",
                     transform = "none", end = NULL, remove = NULL, min_obs = 60, min_size = 1) {
  check_no_dots(...)
  settings$min_size <- check_count(min_size, "min_size")
  settings$has_universe <- !is.null(reading$universe)
  series <- open_series(x, c(reading, list(
    linkage = linkage, distance = distance, transform = transform, end = end, remove = remove,
    min_obs = min_obs
  )))
  calendar <- series$calendar
  check_count(settings$k, "k", most = ncol(series$values))
  place_window(series$recipe, calendar, settings$window)
  recipe <- place_window(series$recipe, calendar)
  sorted <- name_order(colnames(series$values))
  values <- columns_of(window_values(calendar$values, recipe), sorted)
  if (missing(transform)) check_not_prices(values)
  if (settings$has_universe) recipe$universe <- columns_of(recipe$universe, sorted)
  list(
    values = values, activity = columns_of(calendar$activity, sorted), recipe = recipe,
    settings = settings, given = order(sorted)
  )
}

# The groups of one window, numbered afresh, and with a margin each series' mean correlation with
# each.
fit_roll_window <- function(job, end) {
  settings <- job$settings
  rows <- seq(to = end, length.out = settings$window)
  recipe <- job$recipe
  recipe$days <- recipe$days[rows]
  window <- job$values[rows, , drop = FALSE]
  space <- window_space(window, window_status(window, job$activity, recipe), recipe)
  fit <- list(group = rep(NA_integer_, ncol(window)))
  n <- length(space$objects)
  if (n >= max(settings$k, 2L)) {
    rule <- list(k = settings$k, min_size = settings$min_size, steps = n - settings$k)
    groups <- cut_by(fit_window(space, recipe, space$x), rule, space = space)
    fit$group <- unname(groups$cluster)
    if (!is.null(settings$margin) && groups$k > 0L) {
      fit$affinity <- matrix(NA_real_, ncol(window), groups$k)
      fit$affinity[has_group(space$status), ] <- mean_correlations(space, leaf_groups(groups))
    }
  }
  fit$status <- status_of(space$status, fit$group)
  fit
}

# Of each series in a space with the fitted members of each group, other than itself.
mean_correlations <- function(space, group) {
  if (!is_complement(space$distance)) space$metric <- "pearson"
  space$form <- "natural"
  members <- members_by(group, space)
  own <- matrix(0, ncol(space$x), length(members$sizes))
  own[cbind(members$objects, group[members$leaves])] <- 1
  others <- rep(members$sizes, each = nrow(own)) - own
  ifelse(others > 0, 1 - core_group_sums(space, members, space$labels) / others, NA)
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
