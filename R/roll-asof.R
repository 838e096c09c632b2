#' @rdname hc_roll
#' @param roll The result of `hc_roll()`.
#' @param dates The dates to look up; row numbers if the data had no dates. Beyond the end of the
#'   data, observations are taken to go on at the same pace. If `dates` includes the last day of the
#'   data, its later elements are taken to be the next observations.
#' @export
hc_asof <- function(roll, dates) {
  roll <- check_roll(roll)
  clock <- roll$recipe$clock
  asked <- keys_on(dates, clock, "dates")
  keys <- asked$keys
  observation <- findInterval(keys, roll$times)
  # A bare date stands for the first observation on that day.
  if (clock[1L] == "datetime") {
    following <- roll$times[observation + 1L]
    observation <- observation + (
      !keys %in% roll$times & following <= keys + pmin(asked$span, 86399)
    ) %in% TRUE
  }
  later <- keys > max(roll$times)
  observation[later] <- length(roll$times) + observations_after(asked, roll$times, clock)[later]
  fit <- findInterval(observation, roll$ends + roll$settings$lag)
  result <- roll$group[replace(fit, fit == 0L, NA), , drop = FALSE]
  rownames(result) <- format(as_times(keys, clock), trim = TRUE)
  result
}

# How many observations there will have been after the last of `times`, by each time asked about.
observations_after <- function(asked, times, clock) {
  keys <- asked$keys
  days <- day_of(times, clock)
  if (clock[1L] == "datetime" && !anyDuplicated(days)) {
    # An instant counts its own day only from the usual hour.
    hour <- function(keys) as.double(format(as_times(keys, clock), "%H%M%S"))
    keys <- day_of(keys, clock) - (asked$span == 0 & hour(keys) < hour(max(times)))
    times <- days
    clock <- "date"
  }
  last <- max(times)
  pace <- min(diff(times))
  no_weekends <- all(weekdays_to(times) > weekdays_to(times - 1))
  count <- if (clock[1L] == "date" && pace == 1 && no_weekends) {
    weekdays_to(keys) - weekdays_to(last)
  } else if (clock[1L] == "date" && pace >= 25) {
    months_between(last, keys) %/% round(pace / 30)
  } else {
    floor((keys - last) / pace + 1e-6)
  }
  if (last %in% keys) pmin(count, findInterval(keys, sort(unique(keys[keys > last])))) else count
}

# Day 4 of R's calendar is a Monday.
weekdays_to <- function(day) (day - 4) %/% 7 * 5 + pmin((day - 4) %% 7, 4)

# Whole months. From late in a month, a month is complete at the end of the next.
months_between <- function(from, to) {
  month <- function(day) 12 * as.POSIXlt(.Date(day))$year + as.POSIXlt(.Date(day))$mon
  day_in_month <- function(day) as.POSIXlt(.Date(day))$mday
  complete <- if (day_in_month(from) >= 26) {
    day_in_month(to + 1) == 1
  } else {
    day_in_month(to) >= day_in_month(from)
  }
  month(to) - month(from) - !complete
}
