# Weeks, months and quarters: where they end among the observations, and whether the last is over.

period_names <- c("week", "month", "quarter")

check_dated <- function(times, arg, remedy) {
  if (is.null(times$wall)) {
    abort("dates", "`", arg, "` follows the calendar, but `x` has no dates. ", remedy)
  }
}

# The time on the local clock before which no further observation can come: the next day that the
# calendar so far leads one to expect, or the `end` that was given if that is later.
seen_until <- function(recipe, observed) {
  rows <- recipe$times
  final <- round(known_at(times_at(rows, length(rows$wall))))
  known <- known_at(times_at(rows, observed))
  closes <- known[!duplicated(known %/% 86400, fromLast = TRUE)]
  last <- length(closes)
  # A day of stamps is over only from the usual hour.
  if (last < 2L || closes[last] %% 86400 < stats::median(closes %% 86400) - 1) {
    return(max(final, recipe[["until"]]))
  }
  as_dates <- function(days) list(unit = "date", wall = 86400 * days)
  today <- (final - 1) %/% 86400
  ahead <- today + seq_len(370L)
  days <- as_dates(closes %/% 86400)
  expected <- observations_after(days, as_dates(ahead), as_dates(today), "wall")
  max(86400 * ahead[match(TRUE, expected > 0, 370L)], recipe[["until"]])
}

# The last of `rows` in each period that is over, and has one of the rows `observed`.
closing_rows <- function(recipe, rows, observed, unit) {
  period <- function(rows) period_of(list(wall = known_at(times_at(recipe$times, rows))), unit)
  own <- period(rows)
  current <- period_of(list(wall = seen_until(recipe, observed)), unit)
  rows[!duplicated(own, fromLast = TRUE) & own < current & own %in% period(observed)]
}

# Each series' last price in the period of each of `rows`, up to that row.
last_prices <- function(values, rows, recipe) {
  prices <- values[rows, , drop = FALSE]
  dates <- recipe$dates
  place <- match(rows, dates)
  period <- period_of(times_at(recipe$times, dates), recipe$period)
  depth <- place - match(period[place], period)
  gaps <- which(is.na(prices), arr.ind = TRUE)
  for (back in seq_len(max(depth))) {
    gaps <- gaps[depth[gaps[, 1L]] >= back & is.na(prices[gaps]), , drop = FALSE]
    prices[gaps] <- values[cbind(dates[place[gaps[, 1L]] - back], gaps[, 2L])]
  }
  prices
}
