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

# NULL, "market", "mean", a named vector of regions, or the factors on each row of the data.
read_removal <- function(remove, recipe, calendar) {
  if (is.null(remove) || is.character(remove) && length(remove) == 1L) {
    return(if (!is.null(remove)) match_choice(unname(remove), c("market", "mean"), "remove"))
  }
  if (holds_regions(remove, colnames(calendar$values))) {
    return(read_regions(remove, colnames(calendar$values)))
  }
  factors <- read_like(remove, recipe, "remove", "time")
  if (!is.null(recipe[["period"]])) {
    return(factors_by_period(factors, recipe, calendar))
  }
  rows <- rows_beside(factors, recipe, "remove")
  check_pace(factors, rows[calendar$observed], "remove")
  factors$values[rows, , drop = FALSE]
}

# Text does, and so do codes that are named by series. A table of factors has numbers.
holds_regions <- function(x, series) {
  is_text <- function(x) is.character(x) || is.factor(x)
  if (is.data.frame(x)) {
    all(vapply(x, is_text, NA))
  } else {
    is.atomic(x) && is.null(dim(x)) && (is_text(x) || !all(is.na(match_labels(series, names(x)))))
  }
}

read_regions <- function(regions, series) {
  regions <- read_values(regions, new_objects(length(series), series, "`x`"), "remove")
  if (is.null(names(regions))) {
    abort("labels", "The regions in `remove` need the names of the series. Use `setNames()`.")
  }
  regions <- stats::setNames(trimws(as_text(regions)), names(regions))
  regions <- regions[!is_blank(regions) & !is_blank(names(regions))]
  check_unique(names(regions), "`remove`")
  # "Asia" and "asia" are one region.
  regions[] <- regions[match(tolower(regions), tolower(regions))]
  regions
}

factors_by_period <- function(factors, recipe, calendar) {
  if (is.null(factors$times$wall)) {
    abort("dates", "With `period`, `remove` needs a date for each ", recipe$period, ". Add them.")
  }
  filled <- which(rowSums(!is.na(factors$values)) > 0)
  own <- period_of(times_at(on_clock_of(factors$times, recipe$times), filled), recipe$period)
  if (anyDuplicated(own)) abort_finer("remove")
  rows <- rep(NA_integer_, length(recipe$times$wall))
  closing <- times_at(recipe$times, calendar$closing)
  rows[calendar$closing] <- filled[match(period_of(closing, recipe$period), own)]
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
