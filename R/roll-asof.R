#' @rdname hc_roll
#' @param roll The result of `hc_roll()`.
#' @param dates The times to look up, in any form that `end` takes. Here a date or month stands for
#'   its start, and on time stamps for the first observation of that day. Beyond the end of the
#'   data, observations are taken to go on at the same pace, with a warning once the groups are out
#'   of date. If `dates` includes the last day of the data, the days that it skips after that are
#'   taken to be holidays.
#' @export
hc_asof <- function(roll, dates) {
  check_given(roll, dates)
  roll <- check_roll(roll)
  fits <- fits_in_effect(roll, dates)
  `rownames<-`(roll$group[fits, , drop = FALSE], names(fits))
}

# The number of the fit, or NA, named by date.
fits_in_effect <- function(roll, dates, arg = "dates") {
  times <- roll$times
  asked <- read_moments(dates, times, arg)
  # Groups take effect as an observation starts, and were fitted on earlier ones.
  observation <- count_by(times, asked, starts_at)
  if (times$unit == "stamp") {
    # A bare date stands for the first observation on that day.
    bare <- asked$unit != "stamp" | (!is_time(dates) & !grepl(":", dates, fixed = TRUE))
    first <- match(period_of(asked, "date"), period_of(times, "date"))
    observation[bare] <- pmax(observation, first, na.rm = TRUE)[bare]
  }
  field <- if (is.null(asked$wall)) {
    "number"
  } else if (have_instants(times, asked)) {
    "instant"
  } else {
    "wall"
  }
  # The last rows of the data may be known to be no observations.
  rows <- roll$recipe$times
  final <- times_at(rows, length(time_keys(rows)))
  later <- asked[[field]] > final[[field]]
  if (any(later)) {
    further <- observations_after(times, asked, final, field)
    observation[later] <- length(times[[field]]) + further[later]
    warn_if_outdated(roll, asked, field, arg)
  }
  if (!is.null(asked$wall)) {
    asked <- list(unit = if (times$unit == "stamp") "stamp" else "date", wall = asked$wall)
  }
  stats::setNames(fit_at(roll, observation), format(as_times(asked), trim = TRUE))
}

fit_at <- function(roll, observation) {
  fit <- findInterval(observation, roll$ends + roll$settings$lag)
  replace(fit, fit == 0L, NA)
}

# In observations.
fit_spacing <- function(roll) {
  every <- roll$settings$every
  if (is.numeric(every) && is.null(roll$recipe[["period"]])) {
    every
  } else if (length(roll$ends) > 1L) {
    max(diff(roll$ends))
  } else {
    roll$ends
  }
}

# By then the groups would have been fitted again, and series may have ended.
warn_if_outdated <- function(roll, asked, field, arg) {
  times <- roll$times
  steps <- diff(times[[field]])
  ahead <- max(fit_spacing(roll), 10L) + roll$settings$lag
  horizon <- max(times[[field]]) + max(steps) + ahead * mean(steps)
  if (max(asked[[field]]) > horizon) {
    warn(
      "outdated", "`", arg, "` goes on long after the data, which ends at ",
      time_text(times, length(steps) + 1L),
      ", so the last groups are out of date there. Run `hc_roll()` on newer data."
    )
  }
}

# How many observations there will have been after the `final` row, by each time asked about.
observations_after <- function(times, asked, final, field) {
  daily <- field != "number" && !anyDuplicated(period_of(times, "date"))
  scale <- function(times) if (daily) period_of(times, "date") else times[[field]]
  # A stamp counts its own day only from the usual hour.
  early <- if (daily && times$unit == "stamp" && asked$unit == "stamp") {
    asked$wall %% 86400 < max(times$wall) %% 86400
  } else {
    0
  }
  keys <- c(scale(final), scale(asked) - early)
  times <- scale(times)
  last <- max(times)
  pace <- min(diff(times))
  on_weekdays <- daily && all(weekdays_to(times) > weekdays_to(times - 1))
  count <- if (on_weekdays && pace == 1) {
    weekdays_to(keys) - weekdays_to(last)
  } else if (daily && pace >= 25) {
    pmax(months_between(last, keys, on_weekdays), 0) %/% round(pace / 30)
  } else {
    floor((keys - last) / pace + 1e-6)
  }
  count <- count[-1L] - count[1L]
  # Dates that run on from the final row are themselves the calendar.
  listed <- findInterval(keys[-1L], sort(unique(keys[keys > keys[1L]])))
  if (keys[1L] %in% keys[-1L]) pmin(count, listed) else count
}

weekdays_to <- function(day) (day - 4) %/% 7 * 5 + pmin((day - 4) %% 7, 4)

# Whole months. From late in a month, a month is complete at the end of the next, or on its last
# weekday.
months_between <- function(from, to, on_weekdays) {
  month <- function(day) 12 * as.POSIXlt(.Date(day))$year + as.POSIXlt(.Date(day))$mon
  day_in_month <- function(day) as.POSIXlt(.Date(day))$mday
  complete <- if (day_in_month(from) >= 26) {
    following <- to + if (on_weekdays) c(1, 1, 1, 1, 3, 2, 1)[(to - 4) %% 7 + 1] else 1
    month(following) > month(to)
  } else {
    day_in_month(to) >= day_in_month(from)
  }
  month(to) - month(from) - !complete
}
