# Other tables of series (factors, a universe, new series) on the rows of the data of a fit.

# Such a table is read as the data was, as far as it has the same columns.
read_like <- function(x, recipe, arg, roles = c("time", "id", "value")) {
  known <- recipe[["roles"]][intersect(roles, names(recipe[["roles"]]))]
  if (is.null(known$id)) known$value <- NULL
  read_series(x, arg, Filter(function(name) name %in% colnames(x), known), recipe[["tz"]])
}

# The row of `other` that goes with each row of the data: by time if it has dates, and otherwise by
# position in the table as it was given. With `as_of`, the latest row so far.
rows_beside <- function(other, recipe, arg, as_of = FALSE) {
  if (other$times$unit != "position") {
    rows <- match_times(recipe$times, other$times, arg, as_of)
    return(replace(rows, which(rows == 0L), NA))
  }
  kept <- seq_along(time_keys(recipe$times))
  rows <- if (is.null(recipe[["order"]])) kept else recipe$order
  lacking <- length(rows) - nrow(other$values)
  # Returns have one row fewer than the prices that they come from.
  if (!lacking %in% c(0L, if (!as_of) 1L)) {
    abort(
      "dates", "`", arg, "` has no dates, so it needs a row for each of the ",
      count_text(length(rows)), " rows of `x`."
    )
  }
  if (lacking) rows <- c(NA, rows[-1L] - (rows[-1L] > rows[1L]))
  rows[kept]
}

# Returns that come more often than the observations cover only a part of each period.
check_pace <- function(other, rows, arg) {
  filled <- cumsum(rowSums(!is.na(other$values)) > 0)
  if (isTRUE(stats::median(abs(diff(filled[rows[!is.na(rows)]]))) > 1)) abort_finer(arg)
}

# NULL, "market", or the factors on each row of the data.
read_removal <- function(remove, recipe, calendar) {
  if (is.null(remove) || is.character(remove) && length(remove) == 1L) {
    return(if (!is.null(remove)) match_choice(remove, "market", "remove"))
  }
  factors <- read_like(remove, recipe, "remove", "time")
  rows <- rows_beside(factors, recipe, "remove")
  check_pace(factors, rows[calendar$observed], "remove")
  factors$values[rows, , drop = FALSE]
}

# Whether each of the series `names` could be held, on each row of the data.
read_universe <- function(universe, recipe, names) {
  table <- read_like(universe, recipe, "universe", c("time", "id"))
  listed <- colnames(table$values)
  named <- !is.null(colnames(universe)) || length(listed) != length(names)
  columns <- if (named) match_labels(names, listed) else seq_along(names)
  if (all(is.na(columns)) || !all(table$values %in% c(0, 1, NA))) {
    abort("argument", "`universe` must be a logical table whose columns are named as those of `x`.")
  }
  unknown <- setdiff(seq_along(listed), columns)
  if (length(unknown)) {
    inform(
      "universe", "`x` has no series for ", name_items(unknown, listed, "column"), " of `universe`."
    )
  }
  inside <- unname(
    table$values[rows_beside(table, recipe, "universe", TRUE), columns, drop = FALSE]
  )
  !is.na(inside) & inside == 1
}

# The values of other series on each row of the data. Without dates on both sides, they must line up
# with its rows or with its window.
values_beside <- function(x, recipe, arg) {
  other <- read_like(x, recipe, arg)
  count <- length(time_keys(recipe$times))
  n <- nrow(other$values)
  window <- c(recipe[["base"]], recipe$days)
  undated <- c(recipe$times$unit, other$times$unit) == "position"
  rows <- if (!any(undated)) {
    match_times(recipe$times, other$times, arg)
  } else if (n == count || (undated[1L] && n > count)) {
    order(other$order)[seq_len(count)]
  } else if (n == length(window) && undated[2L]) {
    match(seq_len(count), window)
  } else {
    abort(
      "dates", "Without dates on both sides, `", arg, "` needs ",
      enumerate(unique(c(count, length(window))), last = "or"),
      " rows, to line up with the training data or its window."
    )
  }
  if (recipe$transform == "none" && !any(undated)) check_pace(other, rows[recipe$days], arg)
  other$values[rows, , drop = FALSE]
}
