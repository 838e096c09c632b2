# The one way in for series. A dataset of series is a list of `values` (a matrix, oldest first),
# their `times`, the `order` in which the rows were given, and the `roles` of a table's columns.

# `roles` may name the `time`, `id` and `value` columns. Those that it leaves out are inferred.
read_series <- function(x, arg, roles = list(), tz = NULL) {
  if (inherits(x, "hc_dataset")) {
    return(x)
  }
  load_methods(x)
  times <- NULL
  if (inherits(x, "zoo")) {
    times <- read_index(zoo::index(x), paste0("The index of `", arg, "`"), tz)
    x <- zoo::coredata(x)
  } else if (stats::is.ts(x)) {
    times <- c(ts_times(x), zone = tz)
    x <- unclass(x)
  }
  # A bare matrix of measurements has no roles to settle.
  bare <- !is.data.frame(x) && !length(roles) &&
    (!is.matrix(x) || (is.numeric(x) && (!is.null(times) || !ncol(x) || !counts_time(x[, 1L]))))
  series <- if (bare) {
    list(values = as_numeric_matrix(x, arg))
  } else {
    read_series_table(x, arg, roles, tz, is.null(times))
  }
  values <- series$values
  if (is.null(times)) times <- series$times
  if (is.null(times)) times <- times_of_rows(values, arg, tz)
  keys <- time_keys(times)
  if (anyDuplicated(keys)) {
    abort(
      "dates", "The date ", time_text(times, anyDuplicated(keys)), " is repeated in ",
      if (is.character(series$roles$time)) paste("column", quoted(series$roles$time), "of "), "`",
      arg, "`. Keep one row for each date."
    )
  }
  attributes(values) <- list(dim = dim(values), dimnames = list(NULL, series_names(values, arg)))
  order <- order(keys)
  if (is.unsorted(order)) values <- values[order, , drop = FALSE]
  structure(
    list(values = values, times = times_at(times, order), order = order, roles = series$roles),
    class = "hc_dataset"
  )
}

times_of_rows <- function(values, arg, tz) {
  if (looks_dated(rownames(values))) {
    return(read_index(rownames(values), paste0("The row names of `", arg, "`"), tz))
  }
  years <- suppressWarnings(as.double(as_text(rownames(values))))
  if (length(years) > 1L && isTRUE(all(years >= 1800 & years < 2200) && all(diff(years) < 0))) {
    abort(
      "dates", "The row names of `", arg, "` look like years that run backwards. Put the oldest ",
      "row first, or remove the names if they are no years."
    )
  }
  if (holds_times(sub("^X", "", as_text(colnames(values))))) {
    abort(
      "dates", "`", arg,
      "` has dates as column names, but series are columns. Transpose it with `t()`."
    )
  }
  list(unit = "position", number = as.double(seq_len(nrow(values))))
}

series_names <- function(values, arg) {
  names <- colnames(values, do.NULL = FALSE, prefix = "V")
  if (any(is_blank(names))) {
    abort(
      "labels", "There is no name for ", name_items(which(is_blank(names)), NULL, "column"),
      " of `", arg, "`. Name it or drop it."
    )
  }
  # read.csv() tells a second "A" from the first by calling it "A.1", and readr uses "A...3".
  text <- as_text(names)
  renamed <- sub("[.]1$", "", text) %in% text & !sub("[.]1$", ".2", text) %in% text
  original <- ifelse(renamed, sub("[.]1$", "", text), sub("[.]{3}[0-9]+$", "", text))
  repeated <- anyDuplicated(original)
  if (repeated) {
    abort(
      "labels", "The name ", quoted(original[repeated]), " is repeated in `", arg, "`",
      if (!anyDuplicated(names)) paste0(" (as ", quoted(names[repeated]), ")"),
      ". Drop or rename one."
    )
  }
  names
}

# Whether numbers step evenly, or are whole and all different, as years and serial dates are.
counts_time <- function(x) {
  if (!is.numeric(x) || length(x) < 10L || !all(is.finite(x))) {
    return(FALSE)
  }
  steps <- diff(as.double(x))
  holds_times(x) || (is_whole(x) && !anyDuplicated(x)) ||
    all(abs(steps - steps[1L]) < 0.01 * abs(steps[1L]))
}

abort_role <- function(cause, role, arg, ...) {
  abort(
    cause, ..., if (arg == "x") c(" Name the right one in `", role, "`.") else " Drop the others."
  )
}

read_series_table <- function(x, arg, roles, tz, undated) {
  table <- drop_empty_rows(as_table(x), named = !is.data.frame(x))
  types <- column_types(table, arg)
  if (!length(table$rows)) abort("input", "`", arg, "` has no rows. Check how it was read.")
  given <- function(role, most = 1L) {
    if (!is.null(roles[[role]])) find_columns(table, roles[[role]], role, most)
  }
  time <- given("time")
  id <- given("id")
  value <- given("value", Inf)
  others <- function() setdiff(seq_along(types), c(time, id, value))
  if (is.null(time) && undated) time <- time_column(table, types, others(), arg)
  times <- if (length(time)) {
    read_index(table$columns[[time]], column_text(table, time, arg), tz, table$rows)
  }
  if (is.null(id) && length(time)) id <- id_column(table, types, others(), time_keys(times), arg)
  ignored <- NULL
  if (is.null(value)) {
    value <- others()
    value <- value[!(types[value] == "empty" & is_placeholder(names(table$columns)[value]))]
    keys <- key_evidence(table, types) != "no" & !isFALSE(roles$time)
    # Once the layout is known, whatever is no measurement can be left out.
    if (length(id) || !is.null(roles$time)) {
      words <- types == "text"
      # A series that is mostly "null" is still a series.
      if (!length(id)) words[words] <- !vapply(table$columns[words], holds_decimals, NA)
      keys <- keys | words | types %in% c("time", "list")
    }
    ignored <- value[keys[value]]
    value <- setdiff(value, ignored)
  }
  series <- if (length(id)) {
    widen(table, id, value, times, arg)
  } else {
    list(values = table_matrix(table, value, arg), times = times)
  }
  found <- list(
    time = time, id = id, value = if (length(id) || !is.null(roles$value)) value, ignored = ignored
  )
  series$roles <- lapply(Filter(length, found), function(j) names(table$columns)[j])
  inferred <- series$roles[setdiff(names(series$roles), names(roles))]
  if (length(inferred)) {
    inform("roles", "In `", arg, "`, using ", enumerate(roles_text(inferred, quoted)), ".")
  }
  series
}

holds_decimals <- function(text) any(grepl("^\\s*-?\\d*[.,]\\d+\\s*$", as_text(text)))

time_column <- function(table, types, columns, arg) {
  found <- columns[types[columns] == "time"]
  if (length(found) > 1L) {
    abort_role(
      "dates", "time", arg, "There are dates in ", column_text(table, found, arg, "column"), "."
    )
  }
  if (length(found) || looks_dated(table$labels)) {
    return(found)
  }
  # Dates in another form are returned, so that reading them names the value.
  found <- Find(function(j) types[j] != "number" && looks_dated(table$columns[[j]]), columns)
  if (is.null(found)) check_undated(table, types, columns, arg)
  found
}

# A column of years or serial dates must not be clustered as a series.
check_undated <- function(table, types, columns, arg) {
  whole <- vapply(table$columns, is_whole, NA)
  evidence <- key_evidence(table, types)
  first <- evidence[1L] == "no" && !all(whole) && counts_time(table$columns[[1L]])
  calendar <- grepl("^(year|yr|quarter|qtr|month|week|day)$", as_text(names(table$columns)), TRUE)
  # With a column of ids, the table is long and its times repeat.
  suspects <- which(evidence == "likely" | (whole & (calendar | "text" %in% types)))
  suspects <- intersect(c(if (first) 1L, suspects), columns)
  if (length(suspects)) {
    abort(
      "dates", column_text(table, suspects[1L], arg), " seems to count time or rows. ",
      if (arg == "x") "Name it in `time`, or pass `time = FALSE` if it is a series. ",
      if (arg == "x") "Join parts of a date into one column with `ISOdate()`.",
      if (arg != "x") "Drop it, or convert it to dates."
    )
  }
}

# A table is long if its times repeat, or if it holds a single series beside that series' id.
id_column <- function(table, types, columns, keys, arg) {
  long <- mean(duplicated(keys)) > 0.1
  distinct <- function(j) sum(!duplicated(table$columns[[j]]))
  found <- Filter(function(j) {
    column <- table$columns[[j]]
    if (long) {
      types[j] == "text" ||
        ((types[j] == "numerals" || is_whole(column)) && distinct(j) <= length(keys) / 2)
    } else {
      length(columns) == 2L &&
        (types[j] == "text" || is_whole(column) && key_evidence(table, types)[j] == "sure") &&
        distinct(j) == 1L
    }
  }, columns)
  if (length(found) > 1L) {
    cells <- function(j) {
      match(keys, keys) + length(keys) * as.double(match(table$columns[[j]], table$columns[[j]]))
    }
    repeats <- vapply(found, function(j) sum(duplicated(cells(j))), 0L)
    found <- found[repeats == min(repeats)]
    if ("text" %in% types[found]) found <- found[types[found] == "text"]
  }
  if (length(found) > 1L) {
    abort_role("input", "id", arg, column_text(table, found, arg), " could each name the series.")
  }
  found
}

# The series of a long table are sorted, so that its row order does not matter.
widen <- function(table, id, value, times, arg) {
  if (is.null(times)) abort_role("dates", "time", arg, "A long table needs a column of dates.")
  if (length(value) != 1L) {
    abort_role(
      "input", "value", arg, "A long table needs one column of values, but `", arg, "` has ",
      if (length(value)) name_items(value, names(table$columns), "column") else "none", "."
    )
  }
  ids <- table$columns[[id]]
  if (is.object(ids) && !is.factor(ids)) ids <- as_labels(ids)
  series <- unique(ids)
  if (any(is_empty_cell(series))) {
    abort(
      "labels", column_text(table, id, arg), " has no id in ",
      name_items(table$rows[is_empty_cell(ids)], NULL), ". Fill it in, or drop the row."
    )
  }
  series <- series[if (is.character(series)) name_order(series) else order(series)]
  names <- as_labels(series)
  keys <- time_keys(times)
  first <- which(!duplicated(keys))
  cells <- match(keys, keys[first]) + length(first) * (match(ids, series) - 1)
  repeated <- anyDuplicated(cells)
  if (repeated) {
    abort(
      "dates", "The date ", time_text(times, repeated), " is repeated for ", quoted(ids[repeated]),
      " in ", column_text(table, id, arg, "column"), ". Keep one row for each date and id."
    )
  }
  values <- matrix(NA_real_, length(first), length(names), dimnames = list(NULL, names))
  values[cells] <- table_matrix(table, value, arg, NULL)
  # Two spellings of one id never have a value on the same date.
  plain <- plain_text(names)
  for (same in lapply(plain[duplicated(plain)], function(name) which(plain == name))) {
    if (all(rowSums(!is.na(values[, same])) < 2L)) {
      abort(
        "labels", column_text(table, id, arg), " holds ", enumerate(quoted(names[same])),
        ", which differ only in case or spaces. Spell each id one way."
      )
    }
  }
  list(values = values, times = times_at(times, first))
}
