# From every form of table to one: `values` (a matrix, oldest first), `times` and `clock`.

read_series <- function(x, arg) {
  subject <- paste0("`", arg, "`")
  table <- if (inherits(x, "zoo")) {
    loadNamespace(if (inherits(x, "xts")) "xts" else "zoo")
    list(
      values = zoo::coredata(x), times = read_times(zoo::index(x), paste("The index of", subject))
    )
  } else if (stats::is.ts(x)) {
    list(
      values = unclass(x),
      times = list(keys = round(as.double(stats::time(x)), 8), clock = "number")
    )
  } else if (is.data.frame(x)) {
    read_series_frame(as.data.frame(x), arg)
  } else {
    list(values = x)
  }
  values <- as_numeric_matrix(table$values, arg)
  times <- table$times
  if (is.null(times) && looks_like_dates(rownames(values))) {
    times <- read_times(rownames(values), paste("The row names of", subject))
  }
  if (is.null(times)) times <- list(keys = as.double(seq_len(nrow(values))), clock = "position")
  repeated <- anyDuplicated(times$keys)
  if (repeated) {
    abort(
      "dates", "The date ", time_text(times$keys[repeated], times$clock), " is repeated in ",
      c(table$subject, subject)[1L], ". Keep one row for each date."
    )
  }
  attributes(values) <- list(
    dim = dim(values), dimnames = list(NULL, series_names(values, subject))
  )
  order <- order(times$keys)
  if (is.unsorted(order)) values <- values[order, , drop = FALSE]
  list(values = values, times = times$keys[order], clock = times$clock, order = order)
}

series_names <- function(values, subject) {
  names <- colnames(values)
  if (is.null(names)) {
    return(sprintf("V%d", seq_len(ncol(values))))
  }
  if (any(is_blank(names))) {
    abort(
      "labels", "There is no name for ", name_items(which(is_blank(names)), NULL, "column"), " of ",
      subject, "."
    )
  }
  # read.csv() tells a second "A" from the first by calling it "A.1", and readr uses "A...3".
  original <- sub("[.]{3}[0-9]+$", "", names)
  renamed <- sub("[.]1$", "", names) %in% names & !sub("[.]1$", ".2", names) %in% names
  original[renamed] <- sub("[.]1$", "", names[renamed])
  repeated <- anyDuplicated(original)
  if (repeated) {
    abort(
      "labels", "The name ", quoted(original[repeated]), " is repeated in ", subject,
      if (!anyDuplicated(names)) paste0(" (as ", quoted(names[repeated]), ")"),
      ". Drop or rename one."
    )
  }
  names
}

read_series_frame <- function(x, arg) {
  check_separated(x, arg)
  empty <- empty_rows(x)
  if (length(empty)) x <- drop_rows(x, empty)
  unnamed <- which(grepl("^(X([.][0-9]+)?|V[0-9]+|[.]{3}[0-9]+|)$", names(x)))
  x[Filter(function(j) !is.double(x[[j]]) && is_empty_column(x[[j]]), unnamed)] <- NULL
  named_as_time <- grepl("^(.*date|datetime|time|timestamp|day|month|year|period)$", names(x), TRUE)
  dated <- which(vapply(x, looks_like_dates, NA))
  if (!length(dated) && !looks_like_dates(rownames(x))) {
    # DAY and TIME are tickers too, but prices are not whole.
    dated <- Filter(function(j) !is.numeric(x[[j]]) || is_whole(x[[j]]), which(named_as_time))
  }
  subject <- paste0(name_items(dated, names(x), "column"), " of `", arg, "`")
  if (length(dated) > 1L) abort("dates", "There are dates in ", subject, ". Keep one.")
  times <- if (length(dated)) read_times(x[[dated]], sub("^c", "C", subject))
  x[dated] <- NULL
  x[id_columns(x, arg)] <- NULL
  id <- which(vapply(x, function(column) is.character(column) || is.factor(column), NA))
  named_as_id <- grep("^(.*id|symbol|ticker|permno|gvkey|series|name|code)$", names(x), TRUE)
  named_as_id <- Filter(function(j) j %in% id || is_whole(x[[j]]), named_as_id)
  id <- c(named_as_id, Filter(function(j) !looks_numeric(as.character(x[[j]][1L])), id))
  alone <- length(id) && length(x) == 2L && length(dated) && length(unique(x[[id[1L]]])) == 1L
  if (length(id) && (anyDuplicated(times$keys) || alone)) {
    return(widen(x, id[1L], times, arg))
  }
  list(values = x, times = times, subject = if (length(dated)) subject)
}

# A long table of date, id and value. Its series are sorted, so that its row order does not matter.
widen <- function(x, id, times, arg) {
  if (length(x) != 2L) {
    abort(
      "input",
      "A long table needs one column each of dates, ids and values, but besides the dates `",
      arg, "` has ", name_items(seq_along(x), names(x), "column"), "."
    )
  }
  ids <- x[[id]]
  if (any(is_missing_cell(ids))) {
    abort(
      "labels", "Column ", quoted(names(x)[id]), " has no id in ",
      name_items(which(is_missing_cell(ids)), NULL), "."
    )
  }
  series <- sort(unique(ids), method = "radix")
  keys <- unique(times$keys)
  cells <- match(times$keys, keys) + length(keys) * (match(ids, series) - 1)
  repeated <- anyDuplicated(cells)
  if (repeated) {
    abort(
      "dates", "The date ", time_text(times$keys[repeated], times$clock), " is repeated for ",
      quoted(ids[repeated]), " in column ", quoted(names(x)[id]),
      ". Keep one row for each date and id."
    )
  }
  values <- matrix(
    NA_real_, length(keys), length(series),
    dimnames = list(NULL, as_labels(series))
  )
  values[cells] <- as_numeric_matrix(x[-id], arg)
  list(values = values, times = list(keys = keys, clock = times$clock))
}

# The rows of another table, such as factors or a universe, that go with each row of `series`: by
# date if it has dates, and otherwise by position. With `as_of`, the latest row so far.
align_rows <- function(other, series, arg, as_of = FALSE) {
  n <- length(series$order)
  if (other$clock[1L] == "position") {
    lacking <- n - nrow(other$values)
    # Returns have one row fewer than the prices that they come from.
    if (!lacking %in% c(0L, if (!as_of) 1L)) {
      abort(
        "dates", "`", arg, "` has no dates, so it needs a row for each of the ", count_text(n),
        " rows of `x`."
      )
    }
    rows <- series$order
    if (lacking) rows <- c(NA, rows[-1L] - (rows[-1L] > rows[1L]))
  } else {
    times <- times_on(other, series, arg)
    rows <- if (as_of) findInterval(series$times, times) else match(series$times, times)
  }
  rows <- rows[seq_along(series$times)]
  other$values[replace(rows, which(rows == 0L), NA), , drop = FALSE]
}
