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
                    max_stale = 10, refine = FALSE, keep_trees = FALSE) {
  check_given(x, k)
  settings <- list(
    k = check_count(k, "k"), window = check_window(window), every = every,
    lag = check_count(lag, "lag"), margin = margin, refine = check_flag(refine, "refine")
  )
  if (!is.null(margin) && (!is_number(margin) || margin < 0)) {
    abort("argument", "`margin` must be one number, 0 or more, not ", describe(margin), ".")
  }
  reading <- list(
    time = time, id = id, value = value, tz = tz, universe = universe, max_stale = max_stale
  )
  job <- roll_job(x, settings, reading, check_flag(keep_trees, "keep_trees"), ...)
  fits <- map_tasks(
    as.list(job$ends), "fit_roll_window", job[names(job) != "data"], workers, "Fitting windows",
    fit_linker(job$settings)
  )
  by_fit <- function(part) {
    rows <- do.call(rbind, lapply(fits, `[[`, part))[, job$given, drop = FALSE]
    `colnames<-`(rows, colnames(job$values)[job$given])
  }
  recipe <- job$recipe
  recipe$universe <- NULL
  roll <- structure(list(
    group = by_fit("group"), status = by_fit("status"), medoid = by_fit("medoid"), ends = job$ends,
    times = times_at(recipe$times, recipe$days), recipe = recipe, settings = job$settings,
    version = format_version
  ), class = "hc_roll")
  if (keep_trees) {
    roll$trees <- stats::setNames(lapply(fits, `[[`, "tree"), time_text(roll$times, roll$ends))
    roll$data <- job$data
  }
  report_left_out(roll)
  roll
}

check_window <- function(window) {
  if (!is.numeric(window) || length(window) != 2L) {
    return(check_count(window, "window", 3))
  }
  least <- check_count(window[1L], "window[1]", 3)
  unique(c(least, check_count(window[2L], "window[2]", least)))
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
  report_status(status, roll$recipe, roll$settings$window[1L], "Left out of some fits:\n")
}

# Every transform looks only backwards, so it is applied once to all the data. The recipe's days
# are all the observations, among which the fits have their `ends`. Series go by name.
roll_job <- function(x, settings, reading, keep_trees, ..., linkage = "ward.D2",
                     distance = "spearman", transform = "none", end = NULL, remove = NULL,
                     min_obs = 60, min_size = 1, period = NULL, halflife = NULL, volatility = NULL) {
  check_no_dots(...)
  settings$min_size <- check_count(min_size, "min_size")
  settings$has_universe <- !is.null(reading$universe)
  given <- c(reading, list(
    linkage = linkage, distance = distance, transform = transform, end = end, remove = remove,
    min_obs = min_obs, period = period, halflife = halflife, volatility = volatility
  ))
  series <- open_series(read_given(x, given), given)
  calendar <- series$calendar
  check_count(settings$k, "k", most = ncol(series$values))
  place_window(series$recipe, calendar, settings$window[1L])
  recipe <- place_window(series$recipe, calendar, rows = calendar$observed)
  ends <- fit_ends(settings, recipe, calendar)
  settings$every <- ends$every
  sorted <- name_order(colnames(series$values))
  values <- columns_of(calendar$values, sorted)
  # The periods of a window depend on where it ends.
  if (is.null(period)) {
    values <- window_values(values, recipe)
  } else {
    check_values(values, recipe$transform, "x")
  }
  if (missing(transform)) check_not_prices(values)
  if (settings$has_universe) recipe$universe <- columns_of(recipe$universe, sorted)
  calendar$values <- NULL
  calendar$activity <- columns_of(calendar$activity, sorted)
  list(
    values = values, calendar = calendar, recipe = recipe, settings = settings, ends = ends$at,
    given = order(sorted), data = if (keep_trees) series$values, keep_trees = keep_trees
  )
}

# The observations `at` which fits end, and what is recorded of `every`.
fit_ends <- function(settings, recipe, calendar) {
  every <- settings$every
  days <- recipe$days
  closing <- function(unit) match(closing_rows(recipe, days, calendar$observed, unit), days)
  if (is.factor(every)) every <- as.character(every)
  if (is_time(every) || holds_times(every) || length(every) > 1L) {
    ends <- ends_on_dates(every, recipe, calendar)
    every <- "dates"
  } else if (is.character(every)) {
    every <- match_choice(every, period_names, "every")
    check_dated(recipe$times, "every", "Give a number of observations.")
    ends <- closing(every)
  } else {
    every <- check_count(every, "every")
    ends <- if (is.null(recipe[["period"]])) seq_along(days) else closing(recipe$period)
  }
  enough <- function(end) {
    rows <- usable_rows(calendar, recipe, days[end])
    count_observations(calendar, recipe, rows) >= settings$window[1L]
  }
  first <- Position(enough, ends)
  if (is.na(first)) {
    abort(
      "window", "No fit has a full `window` of ", count_text(settings$window[1L]),
      " observations and ends within the data. Use a shorter `window`, or another `every`."
    )
  }
  list(at = ends[seq(first, length(ends), if (is.numeric(every)) every else 1L)], every = every)
}

# The last observation that is known on each date. Dates that are still to come are left out.
ends_on_dates <- function(dates, recipe, calendar) {
  times <- times_at(recipe$times, recipe$days)
  asked <- read_moments(dates, times, "every")
  past <- if (is.null(asked$wall)) {
    asked$number <= max(recipe$times$number)
  } else {
    known_at(asked) <= seen_until(recipe, calendar$observed)
  }
  setdiff(sort(count_by(times, asked)[past]), 0L)
}
