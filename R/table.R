# Reads the rows of a table for hc_tree() and predict(): which column names them, which are
# features, and which are only debris from a spreadsheet.

# Returns the features as a matrix with the labels as row names, the name of the label column, and
# the positions of any empty rows that were dropped.
read_rows <- function(x, arg, drop_empty = TRUE) {
  if (is.double(x) && is.matrix(x) && !is.object(x)) {
    return(list(x = x))
  }
  if (inherits(x, "zoo")) {
    abort(
      "series", "`", arg,
      "` is a time series, and `hc_tree()` clusters rows. Use `hc_series()` to ",
      "cluster its columns, or `as.matrix(", arg, ")` to cluster its dates."
    )
  }
  if (!is.data.frame(x)) {
    return(list(x = unclass(as_numeric_matrix(x, arg))))
  }
  plain <- plain_matrix(x)
  if (is.null(plain) || core_may_hold_debris(plain)) {
    return(read_untidy_rows(as.data.frame(x), arg, drop_empty))
  }
  check_no_total(plain, arg)
  list(x = plain)
}

read_untidy_rows <- function(x, arg, drop_empty) {
  check_separated(x, arg)
  # A row that has a name is not empty: its values are missing.
  empty <- if (drop_empty && !is.character(.row_names_info(x, 0L))) empty_rows(x)
  # Closing up the rows must not lose track of which row each leaf is.
  if (length(empty)) x <- drop_rows(x, empty, keep_numbers = min(empty) <= nrow(x) - length(empty))
  if (length(empty)) inform("empty", "Dropped empty ", name_items(empty, NULL), " of `", arg, "`.")
  blank <- which(vapply(x, is_empty_column, NA))
  if (length(blank)) {
    inform("empty", "Dropped empty ", name_items(blank, names(x), "column"), " of `", arg, "`.")
  }
  if (length(blank)) x <- drop_columns(x, blank)
  ids <- id_columns(x, arg)
  label <- label_column(x, ids, arg)
  labels <- if (length(label)) as_labels(.subset2(x, label))
  label_name <- if (length(label)) names(x)[label]
  x <- drop_columns(x, c(label, ids))
  x <- as_numeric_matrix(x, arg)
  if (length(label)) dimnames(x) <- list(labels, dimnames(x)[[2L]])
  check_no_total(x, arg)
  list(x = x, label_column = label_name, empty = empty)
}

check_no_total <- function(x, arg) {
  last <- if (nrow(x) > 2L) dimnames(x)[[1L]][nrow(x)]
  total <- "^\\s*((grand )?totals?|sum)[[:punct:][:space:]]*$"
  if (length(last) && grepl(total, last, TRUE, perl = TRUE, useBytes = TRUE)) {
    abort(
      "total", "The last row of `", arg, "` is ", quoted(last),
      ", which is no object to cluster. Drop it."
    )
  }
}

# A file that was read with the wrong separator is one column of text.
check_separated <- function(x, arg) {
  if (length(x) == 1L && is.character(x[[1L]]) && grepl("[;\t]", x[[1L]][1L], useBytes = TRUE)) {
    abort(
      "text", "`", arg, "` is one column of text, such as ", quoted(x[[1L]][1L]),
      ". Read the file with the right `sep`."
    )
  }
}

# as.character() would write the id 100000 as 1e+05.
as_labels <- function(x) if (is.double(x) && !is.object(x)) sprintf("%.15g", x) else as.character(x)

is_missing_cell <- function(column) {
  if (is.matrix(column)) {
    return(rowSums(!is.na(column)) == 0)
  }
  if (is.character(column) || is.factor(column)) is_blank(column) else is.na(column)
}

is_empty_column <- function(column) {
  length(column) > 0L && is_missing_cell(column[1L]) && all(is_missing_cell(column))
}

empty_rows <- function(x) {
  if (!length(x)) {
    return(integer())
  }
  rows <- which(is_missing_cell(.subset2(x, 1L)))
  for (column in if (length(rows)) x) rows <- rows[is_missing_cell(column)[rows]]
  rows
}

drop_rows <- function(x, rows, keep_numbers = FALSE) {
  automatic <- .row_names_info(x) < 0L
  x <- x[-rows, , drop = FALSE]
  if (automatic && !keep_numbers) rownames(x) <- NULL
  x
}

# `[<-` would take longer than clustering a small table.
drop_columns <- function(x, columns) {
  kept <- .subset(x, !seq_along(x) %in% columns)
  attributes(kept) <- list(
    names = names(kept), row.names = .row_names_info(x, 0L), class = "data.frame"
  )
  kept
}

is_numbering <- function(column) {
  is.numeric(column) && !anyNA(column) && all(column == round(column)) && !anyDuplicated(column)
}

# Columns of numbers that identify rows. As features they would decide the tree.
id_columns <- function(x, arg) {
  starts_whole <- function(column) is.numeric(column) && isTRUE(column[1L] == round(column[1L]))
  if (!any(vapply(x, starts_whole, NA))) {
    return(integer())
  }
  names <- names(x)
  named <- grepl(
    "^(id|index|row|rowid|row[._ ]?(names?|number)|[.]{3}1|unnamed.*0|.*[._ ]id)$", names, TRUE
  ) |
    grepl("[a-z]I[Dd]$", names) | !nzchar(names)
  ids <- Filter(function(j) is_numbering(x[[j]]), which(named))
  if (length(x) > 1L && looks_like_row_numbers(x[[1L]], names[1L])) {
    abort(
      "row_numbers", "Column ", quoted(names[1L]), " of `", arg, "` looks like saved row numbers. ",
      "Drop it, or read the file with `row.names = 1`. If it is a feature, rename it."
    )
  }
  if (length(ids) == length(x)) {
    return(integer())
  }
  if (length(ids)) {
    inform("id", "Using ", name_items(ids, names, "column"), " to identify rows, not as a feature.")
  }
  ids
}

# read.csv() calls an unnamed first column X, and fread() V1, but either may be a real name.
looks_like_row_numbers <- function(column, name) {
  name %in% c("X", "V1") && length(column) > 2L && is_numbering(column) && min(column) >= 0 &&
    (diff(range(column)) == length(column) - 1L || (name == "X" && !is.unsorted(column)))
}

is_label_name <- function(name) {
  word <- "(?i:(^|[._ ])(id|code|name|zip|zipcode|postcode)s?)"
  grepl(paste0(word, "$|[a-z](ID|Id|Code|Name)$"), name, perl = TRUE, useBytes = TRUE)
}

# The column of a table that holds mostly these labels, as text; or else its row names, if they do.
labels_in <- function(x, labels, label_column = NULL) {
  columns <- if (is.data.frame(x)) as.list(x)
  text <- vapply(
    columns, function(column) is.character(column) || is.factor(column) || is_time(column), NA
  )
  candidates <- c(columns[names(columns) %in% label_column], columns[text])
  if (!is.data.frame(x) || .row_names_info(x) > 0L) candidates <- c(candidates, list(rownames(x)))
  for (candidate in candidates) {
    found <- as_labels(candidate) %in% labels
    if (any(found) && (mean(found) > 0.5 || sum(found) >= length(labels))) {
      return(as_labels(candidate))
    }
  }
  NULL
}

# The place of each of a tree's `count` objects among the `rows` of the table it was fitted on.
rows_kept <- function(recipe, count, rows) {
  if (rows == count) {
    seq_len(count)
  } else {
    if (rows == count + length(recipe$empty)) seq_len(rows)[-recipe$empty]
  }
}

# The position of the one column that names the rows, if there is one.
label_column <- function(x, ids, arg) {
  text <- which(!vapply(x, function(column) holds_numbers(column) || is_duration(column), NA))
  subject <- function(j) paste0(name_items(j, names(x), "Column"), " of `", arg, "`")
  for (j in text[!is_label_name(names(x)[text])]) {
    values <- as.character(utils::head(x[[j]], 1000L))
    if (mean(looks_numeric(values[!is_blank(values)])) > 0.5) {
      check_text_numbers(x[[j]], subject(j))
      abort(
        "text", subject(j), " holds numbers as text. Convert it with `as.numeric()`, or make it ",
        "the row names if it holds labels."
      )
    }
  }
  if (length(text) > 1L) {
    abort(
      "text", subject(text), " are not numeric. Keep at most one, as the labels, and drop the rest."
    )
  }
  if (length(text) && anyDuplicated(.subset2(x, text))) {
    abort(
      "text", subject(text), " is not numeric, and cannot be the labels because ",
      quoted(x[[text]][anyDuplicated(x[[text]])]), " is repeated. Drop it or make it unique."
    )
  }
  if (length(text)) text else utils::head(ids, 1L)
}
