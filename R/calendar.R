# Which rows of a table of series are observations, and which series take part in a window.
#
# A recipe counts in rows of the data: the `dates` on which anything traded, the `days` of the
# window, which are observations, and under a transform the `base`, which is the observation before
# those.

window_statuses <- c("fitted", "assigned", "too_short", "constant", "ended", "outside")
status_names <- c(window_statuses, "held", "moved", "no_group")

has_group <- function(status) status %in% c("fitted", "assigned", "held", "moved")

# Narrows `rows` to those for which holds(j, rows) is TRUE or NA in every column j. Most rows drop
# out at the first columns.
rows_where_all <- function(rows, columns, holds) {
  for (j in seq_len(columns)) {
    if (!length(rows)) break
    rows <- rows[!holds(j, rows) %in% FALSE]
  }
  rows
}

# A day on which nothing trades has no values, or repeats every price.
trading_dates <- function(values, prices) {
  rows <- seq_len(nrow(values))
  p <- ncol(values)
  rows <- setdiff(rows, rows_where_all(rows, p, function(j, i) is.na(values[i, j])))
  repeats <- function(j, i) {
    values[rows[i], j] == values[rows[i - 1L], j] & !is.na(values[rows[i - 1L], j]) |
      is.na(values[rows[i], j])
  }
  if (prices) {
    rows[setdiff(seq_along(rows), rows_where_all(seq_along(rows)[-1L], p, repeats))]
  } else {
    rows
  }
}

# The `activity` of each series on `dates`, its `values` without the stale ones, and the `observed`
# dates, on which half of the live series that are `counted` have a value.
read_activity <- function(values, dates, recipe, counted = NULL) {
  found <- core_activity(values, dates, recipe$transform != "none", recipe$max_stale, counted)
  if (length(found$stale)) values[found$stale] <- NA
  list(
    values = values, activity = found$activity, dates = dates,
    observed = dates[found$valued > 0L & 2L * found$valued >= found$live]
  )
}

read_calendar <- function(values, recipe) {
  universe <- recipe[["universe"]]
  # Only the universe sets the calendar. Where it is empty, its latest or first members stand in.
  filled <- if (!is.null(universe)) which(rowSums(universe) > 0)
  counted <- if (length(filled)) {
    universe[filled[pmax(1L, findInterval(seq_len(nrow(universe)), filled))], , drop = FALSE]
  }
  traded <- if (is.null(counted)) values else replace(values, !counted, NA)
  calendar <- read_activity(
    values, trading_dates(traded, recipe$transform != "none"), recipe, counted
  )
  if (!is.null(recipe[["period"]]) && length(calendar$observed)) {
    calendar$closing <- closing_rows(recipe, calendar$dates, calendar$observed, recipe$period)
  }
  calendar
}

# The rows that a window can use, through the row `last`. With a period, those are the last of each.
# An unfinished period counts too, unless there are factors, whose returns are for whole periods.
usable_rows <- function(calendar, recipe, last = max(0L, calendar$dates)) {
  observed <- calendar$observed[calendar$observed <= last]
  if (is.null(recipe[["period"]])) {
    return(observed)
  }
  rows <- calendar$closing[calendar$closing <= last]
  c(rows, if (any(observed > max(0L, rows)) && !is.matrix(recipe[["remove"]])) last)
}

# A transform uses up the first observation.
count_observations <- function(calendar, recipe, rows = usable_rows(calendar, recipe)) {
  max(0L, length(rows) - (recipe$transform != "none"))
}

# Adds to a recipe the window of `size` observations that ends `back` before the last of `rows`.
place_window <- function(recipe, calendar, size = NULL, back = 0L,
                         rows = usable_rows(calendar, recipe)) {
  available <- count_observations(calendar, recipe, rows) - back
  if (is.null(size)) size <- available
  if (size > available || size < 3L) {
    sparse <- length(calendar$dates) - length(calendar$observed)
    abort(
      "window", "`window` needs ", count_text(max(size, 3L)), " observations, but `x` has only ",
      count_text(max(available, 0L)), if (!is.null(recipe[["period"]])) c(" ", recipe$period, "s"),
      if (recipe$transform != "none") " after the transform",
      if (sparse) {
        paste(", since on", count_text(sparse), "dates under half of the series have a value")
      },
      ". Use a shorter `window`, or more data."
    )
  }
  last <- length(rows) - back
  recipe$dates <- calendar$dates
  recipe$days <- rows[seq(to = last, length.out = size)]
  recipe$base <- if (recipe$transform != "none") rows[last - size]
  recipe
}

# The status of each series in the `window` of a recipe, from its `activity` on the recipe's dates.
window_status <- function(window, activity, recipe,
                          inside = recipe[["universe"]][max(recipe$days), ]) {
  n <- nrow(window)
  columns <- core_column_summary(window)
  dates <- findInterval(recipe$days, recipe$dates)
  # Under a period, trading is still judged date by date.
  if (!is.null(recipe[["period"]])) dates <- seq(match(recipe$base, recipe$dates) + 1L, dates[n])
  coverage <- core_coverage(activity, dates, recipe$max_stale)
  status <- rep("too_short", ncol(window))
  status[columns$count >= min(recipe$min_obs, n)] <- "assigned"
  # A missing price costs two returns, so half of the prices may leave only a quarter of those.
  status[
    10 * coverage$live >= 9 * length(dates) & 2 * coverage$valued >= length(dates) &
      columns$count >= max(3, n / 4)
  ] <- "fitted"
  constant <- columns$sd == 0 & (status != "too_short" | coverage$stale)
  status[coverage$ended] <- "ended"
  status[constant] <- "constant"
  if (!is.null(inside)) status[!inside] <- "outside"
  stats::setNames(status, colnames(window))
}

# For a window of `days` observations.
status_text <- function(status, recipe, days, list_of) {
  reasons <- c(
    assigned = "too short to fit, so assigned after the cut",
    too_short = paste("no group, with under", min(recipe$min_obs, days), "days"),
    ended = "no group, having ended or gone stale", constant = "no group, being constant",
    outside = "no group, being outside the universe"
  )
  vapply(intersect(names(reasons), status), FUN.VALUE = "", function(reason) {
    paste0(reasons[[reason]], ": ", list_of(unique(names(status)[status == reason])))
  })
}

report_status <- function(status, recipe, days = length(recipe$days), heading = NULL) {
  lines <- status_text(status, recipe, days, function(names) enumerate(quoted(names), 12L))
  if (length(lines)) {
    inform("series", heading, paste0("Series ", sub("^no", "with no", lines), ".", collapse = "\n"))
  }
}

status_of <- function(status, group) {
  replace(unname(status), is.na(group) & has_group(status), "no_group")
}
