# From the tables that users have to matrices of doubles.

holds_numbers <- function(column) is.numeric(column) || is.logical(column)

is_duration <- function(column) inherits(column, "difftime")

# The storage of a 64-bit integer is not its value.
plain_numbers <- function(column) if (inherits(column, "integer64")) as.double(column) else column

# As stats::dist() reads its input, except that nothing is silently turned into NA.
as_numeric_matrix <- function(x, arg) {
  if (!is.object(x) && holds_numbers(x)) {
    if (!is.matrix(x)) x <- as.matrix.default(x)
    if (!is.double(x)) storage.mode(x) <- "double"
    return(x)
  }
  if (is.data.frame(x)) {
    x <- frame_to_matrix(x, arg)
  } else if (is.null(x) || is.function(x) || is.environment(x)) {
    abort(
      "input", "`", arg, "` must be a numeric matrix, data frame or vector, not ", describe(x), "."
    )
  } else {
    x <- as.matrix(plain_numbers(x))
  }
  if (!is.double(x)) {
    values <- if (is.list(x) && any(lengths(x) != 1L)) "list" else unlist(x, use.names = FALSE)
    if (!holds_numbers(values)) check_text_numbers(values, paste0("`", arg, "`"))
    x <- array(as.double(values), dim(x), dimnames(x))
  }
  x
}

# NULL unless all columns are bare numbers. as.matrix() takes longer than clustering a small table.
plain_matrix <- function(x) {
  # A data.table has no row names, whatever its attribute still holds.
  named <- .row_names_info(x) > 0L && !inherits(x, "data.table")
  labels <- if (named) as.character(attr(x, "row.names"))
  core_plain_matrix(x, list(labels, attr(x, "names")))
}

frame_to_matrix <- function(x, arg) {
  plain <- plain_matrix(x)
  if (!is.null(plain)) {
    return(plain)
  }
  x <- as.data.frame(x)
  for (j in which(!vapply(x, holds_numbers, NA))) {
    column <- x[[j]]
    if (is_duration(column)) {
      x[[j]] <- as.double(column)
    } else {
      check_text_numbers(column, paste0(name_items(j, names(x), "Column"), " of `", arg, "`"))
      x[[j]] <- suppressWarnings(as.double(as.character(column)))
    }
  }
  for (j in which(vapply(x, is.object, NA))) x[[j]] <- plain_numbers(x[[j]])
  as.matrix(x)
}

# Text is accepted only if all of it reads as numbers.
check_text_numbers <- function(column, subject) {
  text <- as.character(column)
  bad <- which(
    is.na(suppressWarnings(as.double(text))) & !is_blank(text) &
      !grepl("^\\s*(NA|NaN)\\s*$", text, useBytes = TRUE)
  )
  if (!length(bad)) {
    return(invisible())
  }
  remedy <- if (looks_numeric(text[bad[1L]])) {
    paste(
      "These are numbers read as text: remove units and separators, or read the file with the",
      "right `dec` and `na.strings`."
    )
  } else {
    "Drop it, or make it the row names if it holds labels."
  }
  abort("text", subject, " is not numeric: it holds ", quoted(text[bad[1L]]), ". ", remedy)
}

is_blank <- function(text) is.na(text) | !grepl("\\S", text, useBytes = TRUE)

# Numbers with a decimal comma, separators, a percent or currency sign, or a spreadsheet's filler.
looks_numeric <- function(text) {
  money <- "[$\u20ac\u00a3]?"
  number <- paste0(
    "^\\s*[-+(]?", money, "\\s?[-+\u2212]?[.,]?[0-9][0-9.,' \u00a0\u202f]*([eE][-+]?[0-9]+)?",
    money, "[%)-]?\\s*$"
  )
  filler <- "^\\s*(#?N/?A|n/?a|NULL|null|None|-+|[.?]|#[A-Z/0]+[!?])\\s*$"
  text[!validEnc(text)] <- ""
  grepl(paste0("(*UCP)", number, "|", filler), text, perl = TRUE)
}

infinite_rows <- function(x) {
  if (core_all_finite(x)) integer() else which(rowSums(is.infinite(x)) > 0)
}

check_finite <- function(x, labels, arg) {
  rows <- infinite_rows(x)
  if (length(rows)) {
    abort(
      "infinite", "`", arg, "` has infinite values in ", name_items(rows, labels),
      ". Drop them or set them to NA."
    )
  }
}
