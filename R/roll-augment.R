#' @rdname hc_roll
#' @param data A long table, with a row for each date and series. Its columns of dates and of ids
#'   are those that `time` and `id` name, or else those that the roll was fitted on, or else are
#'   inferred, with a message.
#' @export
augment.hc_roll <- function(x, data, time = NULL, id = NULL, ...) {
  check_no_dots(...)
  check_given(data)
  roll <- check_roll(x, "x")
  if (!is.data.frame(data)) {
    abort("input", "`data` must be a long data frame, not ", describe(data), ".")
  }
  table <- as_table(data)
  series <- colnames(roll$group)
  columns <- long_columns(table, list(time = time, id = id), roll$recipe[["roles"]], series)
  fit <- look_up(table$columns[[columns$time]], function(dates) fits_in_effect(roll, dates, "data"))
  place <- look_up(table$columns[[columns$id]], function(ids) {
    ids <- as_labels(ids)
    places <- match_spellings(ids, series)
    if (anyNA(places)) {
      inform(
        "labels", "The roll has no ", name_items(which(is.na(places)), ids, "series", "series"),
        ", so those rows have no group."
      )
    }
    places
  })
  numbers <- sort(unique(c(roll$group)))
  codes <- match(roll$group, numbers)[fit + nrow(roll$group) * (place - 1L)]
  data$.cluster <- structure(codes, levels = as.character(numbers), class = "factor")
  data
}

# The whole numbers that find() gives for the distinct values of a column, and NA where it is empty.
look_up <- function(column, find) {
  if (inherits(column, "POSIXlt")) column <- as.POSIXct(column)
  keys <- as.vector(unclass(column))
  # A sample holds nearly all of them, and makes a far smaller table to search.
  first <- spread_over(length(keys), 20000L)
  first <- first[!duplicated(keys[first])]
  places <- match(keys, keys[first])
  rest <- which(is.na(places))
  first <- c(first, rest[!duplicated(keys[rest])])
  places[rest] <- match(keys[rest], keys[first])
  found <- rep(NA_integer_, length(first))
  filled <- !is_empty_cell(column[first])
  if (any(filled)) found[filled] <- find(column[first[filled]])
  found[places]
}

# The positions of the `time` and `id` columns of a long table.
long_columns <- function(table, given, fitted, series) {
  names <- names(table$columns)
  infer <- list(
    time = function() which(column_types(table, "data") == "time"),
    id = function() {
      which(vapply(table$columns, FUN.VALUE = NA, function(column) {
        ids <- if (!is.list(column)) unique(column[spread_over(length(column), 10000L)])
        2 * sum(!is.na(match_labels(as_labels(ids), series))) > min(length(ids), length(series))
      }))
    }
  )
  lapply(c(time = "time", id = "id"), function(role) {
    name <- c(given[[role]], intersect(fitted[[role]], names))[1L]
    if (!is.null(name) && !is.na(name)) {
      return(find_columns(table, if (isFALSE(name)) NA else name, role))
    }
    found <- infer[[role]]()
    if (length(found) != 1L) {
      abort(
        "input", if (length(found)) column_text(table, found, "data") else "No column of `data`",
        " could serve ", role_phrases[[role]], ". Name the right one in `", role, "`."
      )
    }
    roles <- stats::setNames(list(names[found]), role)
    inform("roles", "In `data`, using ", roles_text(roles, quoted), ".")
    found
  })
}
