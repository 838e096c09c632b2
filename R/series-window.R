# From a table of series to the window that is clustered.

transform_names <- c("none", "log_return", "return", "change")

through <- function(series, end) {
  if (is.null(end)) {
    return(series)
  }
  if (length(end) != 1L) abort("argument", "`end` must be one date, not ", describe(end), ".")
  end <- keys_on(end, series$clock, "end")
  kept <- series$times <= end$keys + end$span
  if (!any(kept)) {
    abort(
      "window", "`end` is before the data, which starts at ",
      time_text(series$times[1L], series$clock), "."
    )
  }
  series$values <- series$values[kept, , drop = FALSE]
  series$times <- series$times[kept]
  series
}

# Narrows `rows` to those for which holds(j, rows) is TRUE or NA in every column j. Most rows drop
# out at the first columns.
rows_where_all <- function(rows, columns, holds) {
  for (j in seq_len(columns)) {
    if (!length(rows)) break
    rows <- rows[!holds(j, rows) %in% FALSE]
  }
  rows
}

# The rows that are observations, as `days`, and for a transform the row `before` each. A day on
# which nothing trades has no values, or repeats every price.
observations <- function(values, transform) {
  rows <- seq_len(nrow(values))
  p <- ncol(values)
  rows <- setdiff(rows, rows_where_all(rows, p, function(j, i) is.na(values[i, j])))
  if (transform == "none") {
    return(list(days = rows))
  }
  repeats <- function(j, i) {
    values[rows[i], j] == values[rows[i - 1L], j] & !is.na(values[rows[i - 1L], j]) |
      is.na(values[rows[i], j])
  }
  rows <- rows[setdiff(seq_along(rows), rows_where_all(seq_along(rows)[-1L], p, repeats))]
  list(days = rows[-1L], before = rows[-length(rows)])
}

# The transformed values on the days of a recipe. A change across a missing price is missing.
window_values <- function(series, recipe, arg = "x") {
  at <- function(keys) series$values[match(keys, series$times), , drop = FALSE]
  now <- at(recipe$days)
  before <- if (recipe$transform != "none") at(recipe$before)
  refuse <- function(bad, problem) {
    abort(
      "values", "`", arg, "` has ", problem[1L], " in ",
      name_items(which(bad), colnames(now), "column"), ". ", problem[2L]
    )
  }
  for (values in list(now, before)[c(TRUE, !is.null(before))]) {
    columns <- core_column_summary(values)
    if (any(columns$infinite)) refuse(columns$infinite, c("infinite values", "Set them to NA."))
    if (recipe$transform %in% c("log_return", "return") && any(columns$low <= 0)) {
      refuse(
        columns$low <= 0,
        c(
          "prices of 0 or less",
          "Set them to NA, or if these are already returns use `transform = \"none\"`."
        )
      )
    }
  }
  switch(recipe$transform,
    none = now,
    log_return = log(now / before),
    return = now / before - 1,
    change = now - before
  )
}

# Prices stay positive and move little from one day to the next, against their whole range.
price_columns <- function(values) {
  columns <- core_column_summary(values)
  candidates <- which(columns$low > 0 & columns$sd > 0 & columns$count >= 5L)
  steps <- core_column_summary(diff(values[, candidates, drop = FALSE]))$sd
  roughness <- (steps / columns$sd[candidates])^2
  levels <- candidates[roughness < 0.8]
  clear <- any(roughness < 0.2 & columns$count[candidates] >= 30L)
  if (length(levels) > ncol(values) / 2 || clear) levels
}

# Levels are accepted alongside series that are `known` to be levels themselves.
check_not_prices <- function(values, arg = "x", known = NULL) {
  levels <- price_columns(values)
  if (length(levels) && (is.null(known) || !length(price_columns(known)))) {
    remedy <- if (arg == "x") {
      paste(
        "Set `transform` to \"log_return\", \"return\" or \"change\", or to \"none\" to use them",
        "as they are."
      )
    } else {
      "Give returns, since no `transform` is applied to them."
    }
    abort(
      "prices", "The values in ", name_items(levels, colnames(values), "column"), " of `", arg,
      "` look like prices, whose correlations are spurious. ", remedy
    )
  }
}

# Adds to a recipe the window of `size` observations that ends `back` before the last.
place_window <- function(recipe, series, size, back = 0L) {
  rows <- observations(series$values, recipe$transform)
  available <- length(rows$days) - back
  if (is.null(size)) size <- available
  if (size > available || size < 3L) {
    abort(
      "window", "`window` needs ", count_text(max(size, 3L)), " observations, but `x` has only ",
      count_text(max(available, 0L)), if (recipe$transform != "none") " after the transform", "."
    )
  }
  chosen <- seq(to = available, length.out = size)
  recipe$days <- series$times[rows$days[chosen]]
  recipe$before <- if (!is.null(rows$before)) series$times[rows$before[chosen]]
  recipe
}

# NULL, "market", or the factors on each row of the series.
read_removal <- function(remove, series) {
  if (is.null(remove) || is.character(remove) && length(remove) == 1L) {
    return(if (!is.null(remove)) match_choice(remove, "market", "remove"))
  }
  align_rows(read_series(remove, "remove"), series, "remove")
}

# What to regress out on the days of the window, or NULL. The market is that of the fitted series.
window_factors <- function(window, fitted, recipe) {
  if (is.null(recipe$remove) || identical(recipe$remove, "market")) {
    return(
      if (!is.null(recipe$remove)) {
        as.matrix(core_market(window, in_name_order(fitted, colnames(window))))
      }
    )
  }
  factors <- recipe$remove[match(recipe$days, recipe$times), , drop = FALSE]
  lacking <- which(!is.finite(rowSums(factors)))
  if (length(lacking)) {
    abort(
      "values", "`remove` lacks a value on ",
      enumerate(time_text(recipe$days[lacking], recipe$clock)), ", inside the window."
    )
  }
  check_not_prices(factors, "remove", window)
  factors
}

residuals_of <- function(window, factors) {
  if (is.null(factors)) window else core_remove_factors(window, factors)
}

# Series are handled in the order of their names, so that the order of the columns decides no tie
# and no rounding.
in_name_order <- function(columns, names) {
  columns[order(enc2utf8(as.character(names[columns])), method = "radix")]
}

columns_of <- function(x, columns) {
  if (length(columns) == ncol(x) && !is.unsorted(columns)) x else x[, columns, drop = FALSE]
}

# "fitted", "assigned", "too_short" or "constant", for each column.
coverage_status <- function(window, min_obs) {
  columns <- core_column_summary(window)
  status <- rep("too_short", ncol(window))
  status[columns$count >= min(min_obs, nrow(window))] <- "assigned"
  status[10 * columns$count >= 9 * nrow(window)] <- "fitted"
  status[status != "too_short" & columns$sd == 0] <- "constant"
  stats::setNames(status, colnames(window))
}

# Screens a window and removes its factors. Returns the `status` of each series and, for those that
# can have a group, their space.
prepare_window <- function(window, recipe, status = coverage_status(window, recipe$min_obs)) {
  factors <- window_factors(window, which(status == "fitted"), recipe)
  x <- residuals_of(window, factors)
  in_market <- which(status == "fitted")
  if (!is.null(factors)) {
    status[status != "too_short" & core_column_summary(x)$sd == 0] <- "constant"
  }
  usable <- which(status %in% c("fitted", "assigned"))
  space <- new_space(
    columns_of(x, usable), recipe, which(status[usable] == "fitted", useNames = FALSE),
    by_column = TRUE
  )
  space$window <- columns_of(window, in_market)
  space$factors <- factors
  list(status = status, space = space)
}

series_space <- function(series, recipe) {
  prepared <- prepare_window(window_values(series, recipe), recipe)
  if (!identical(prepared$status, recipe$status)) {
    abort("labels", "The series in `data` are not those that the tree was fitted on.")
  }
  prepared$space
}

# The data of a tree, as read_series() gives it.
stored_series <- function(tree) {
  list(
    values = tree[["data"]], times = tree$recipe$times, clock = tree$recipe$clock,
    order = if (is.null(tree$recipe$order)) seq_along(tree$recipe$times) else tree$recipe$order
  )
}

# Other series on the clock of a recipe. Without dates they must line up with its data or window.
on_clock_of <- function(series, recipe, arg) {
  if (series$clock[1L] == "position") {
    n <- nrow(series$values)
    layouts <- list(recipe$times, sort(union(recipe$before, recipe$days)))
    fitting <- layouts[lengths(layouts) == n]
    if (length(fitting)) {
      series$times <- fitting[[1L]]
    } else if (recipe$clock[1L] != "position" || n < length(recipe$times)) {
      abort(
        "dates", "`", arg, "` has no dates, so it needs ",
        enumerate(unique(lengths(layouts)), last = "or"),
        " rows, to line up with the training data or its window."
      )
    }
  } else {
    series$times <- times_on(series, recipe, arg)
  }
  series
}

read_new_series <- function(newdata, recipe, space) {
  series <- on_clock_of(read_series(newdata, "newdata"), recipe, "newdata")
  window <- window_values(series, recipe, "newdata")
  if (recipe$transform == "none") check_not_prices(window, "newdata", space$window)
  x <- residuals_of(window, space$factors)
  status <- coverage_status(x, recipe$min_obs)
  report_status(replace(status, status == "assigned", "fitted"), recipe)
  usable <- which(status %in% c("fitted", "assigned"), useNames = FALSE)
  list(
    x = columns_of(x, usable), labels = colnames(x), count = ncol(x), usable = usable,
    overlap = core_column_summary(window)$count
  )
}
