# Square tables of distances, correlations or covariances: whole or as either triangle, and with or
# without a column of labels.

# The ways to read `x` as a square matrix. An empty row or column may be debris, or the tip of a
# triangle.
square_readings <- function(x, labels, arg) {
  spare <- if (length(dim(x)) == 2L) ncol(x) - nrow(x) else NA
  if (is.matrix(x) && is.numeric(x) && spare == 0L && nrow(x) > 1L) {
    return(list(align_square(as_numeric_matrix(x, arg))))
  }
  if (!is.data.frame(x) && !spare %in% 0:1) {
    return(list())
  }
  table <- as_table(x)
  if (is_oblong(table)) {
    return(list())
  }
  trimmed <- drop_empty_rows(table)
  debris <- union(1L, which(is_placeholder(names(table$columns))))
  debris <- debris[vapply(table$columns[debris], is_empty_column, NA)]
  trimmed$columns[debris] <- NULL
  Filter(length, lapply(unique(list(trimmed, table)), as_square, labels, arg))
}

# Whether a table plainly has too many rows or columns, from a look at only a few of them.
is_oblong <- function(table) {
  n <- length(table$rows)
  p <- length(table$columns)
  if (n > p || p == 0L) {
    p == 0L || !any(is_empty_cell(rows_of(table$columns[[1L]], seq_len(p + 1L))))
  } else {
    p > n + 1L && !any(vapply(table$columns[seq_len(n + 2L)], is_empty_column, NA))
  }
}

# Labels that are numbers make a first column to spare.
square_label <- function(table, labels, arg) {
  if (!is.null(labels)) {
    return(find_columns(table, labels, "labels"))
  }
  types <- column_types(table, arg)
  label <- which(types %in% c("text", "time"))
  spare <- !length(label) && length(types) == length(table$rows) + 1L
  first <- if (spare) table$columns[[1L]]
  if (spare && !anyDuplicated(first) && (types[1L] == "numerals" || is_whole(first))) 1L else label
}

as_square <- function(table, labels, arg) {
  n <- length(table$rows)
  if (n < 2L || !(length(table$columns) - n) %in% 0:1) {
    return(NULL)
  }
  label <- square_label(table, labels, arg)
  if (length(table$columns) - length(label) == n) {
    if (length(label)) table$labels <- as_labels(table$columns[[label]])
    align_square(table_matrix(table, setdiff(seq_along(table$columns), label), arg))
  }
}

# Puts the columns in the order of the rows, and labels the rows.
align_square <- function(m) {
  if (is.null(rownames(m)) && !all(is_placeholder(colnames(m)))) rownames(m) <- colnames(m)
  columns <- match_labels(as.character(rownames(m)), colnames(m))
  if (identical(columns, c(2:nrow(m), NA))) {
    # As print() shows a `dist`: without the first row and the last column.
    m <- rbind(NA, cbind(m, NA))
    rownames(m)[1L] <- colnames(m)[1L]
  } else if (length(columns) && core_is_order(columns)) {
    m <- columns_of(m, columns)
  }
  m
}

# The `pairs` in the order of a `dist`, and how far the two triangles are `apart` on average. One
# that holds only zeros and blanks is taken to be left out.
square_to_dist <- function(m) {
  sides <- cbind(m[lower.tri(m)], t(m)[lower.tri(m)])
  sides[, colSums(sides != 0, na.rm = TRUE) == 0 & any(sides != 0, na.rm = TRUE)] <- NA
  apart <- abs(sides[, 1L] - sides[, 2L])
  list(pairs = rowMeans(sides, na.rm = TRUE), apart = sum(apart, na.rm = TRUE) / length(apart))
}

# What the diagonal of a sample allows: "correlations" if it bounds the pairs as variances do, and
# "distances" if it is the same throughout.
square_kinds <- function(m) {
  pairs <- square_to_dist(m)$pairs
  own <- diag(m)
  seen <- own[is.finite(own)]
  largest <- max(0, abs(pairs), na.rm = TRUE)
  bounded <- length(seen) && all(seen > 0) &&
    all(pairs^2 <= 1.02 * outer(own, own)[lower.tri(m)], na.rm = TRUE)
  flat <- !length(seen) || diff(range(seen)) <= 0.05 * largest
  c("correlations", "distances", "correlations")[c(bounded, flat, all(own %in% c(0, NA))) %in% TRUE]
}

sample_square <- function(m) m[spread_over(nrow(m), 64L), spread_over(nrow(m), 64L)]

check_not_square <- function(x, labels) {
  for (m in lapply(square_readings(x, labels, "x"), sample_square)) {
    half <- square_to_dist(m)
    pairs <- stats::na.omit(half$pairs)
    n <- nrow(m)
    # A few rows can be nearly symmetric by chance.
    symmetric <- half$apart <= mean(abs(pairs - mean(pairs))) * if (n < 5L) 0.05 else 0.5
    hollow <- n > 3L && all(diag(m) %in% c(0, NA)) && all(pairs > 0)
    plain <- if (n == 2L) {
      m[1L] %in% 0:1 && m[2L] == m[3L]
    } else {
      any(pairs != 0) && sum(!duplicated(c(m))) > 1L
    }
    kinds <- if (isTRUE(plain && (symmetric || hollow))) square_kinds(m)
    if (length(kinds)) {
      advice <- paste0("`input = ", quoted(union(kinds, input_names[-1L])), "`")
      abort(
        "square",
        "`x` looks like a square table of pairs, not rows of data. Say what it holds with ",
        advice[1L], " or ", advice[2L], "; covariances count as correlations. To cluster its ",
        "rows, pass `input = \"rows\"` or `I(x)`."
      )
    }
  }
}

read_square <- function(x, labels, input, arg) {
  refuse <- function(...) abort("square", "`", arg, "` is no table of ", input, ": ", ...)
  readings <- square_readings(x, labels, arg)
  if (!length(readings)) {
    # Reading it as rows names any title or stray text.
    rows <- suppressMessages(read_rows(x, labels, arg))$x
    refuse(
      "it has ", nrow(rows), " rows and ", ncol(rows), " columns of numbers. Give each object one ",
      "of both, and drop the rest."
    )
  }
  m <- Find(function(m) input %in% square_kinds(sample_square(m)), readings)
  if (is.null(m) || (input == "distances" && all(diag(m) %in% 1) && max(m, na.rm = TRUE) == 1)) {
    refuse(
      "its diagonal must hold ", if (input == "distances") "zeros" else "ones or variances",
      ". Check `input`, and that rows and columns are in the same order."
    )
  }
  half <- square_to_dist(m)
  d <- half$pairs
  size <- mean(abs(d[is.finite(d)]))
  if (isTRUE(half$apart > size / 4)) refuse("its two triangles disagree. Set one of them to NA.")
  if (isTRUE(half$apart > 1e-8 * size)) {
    inform("square", "The triangles of `", arg, "` differ slightly, so their mean is used.")
  }
  if (input == "correlations") {
    sd <- sqrt(ifelse(diag(m) %in% c(0, NA), 1, abs(diag(m))))
    d <- d / outer(sd, sd)[lower.tri(m)]
    if (any(abs(d) > 1.01, na.rm = TRUE)) refuse("some lie beyond 1 or -1. Check `input`.")
    d <- pmin(pmax(1 - d, 0), 2)
  } else if (any(d < -1e-4 * size, na.rm = TRUE)) {
    refuse("some are negative. For correlations, pass `input = \"correlations\"`.")
  }
  metric <- if (input == "correlations") "pearson"
  d <- structure(
    pmax(d, 0),
    Size = nrow(m), Labels = rownames(m), Diag = FALSE, Upper = FALSE, method = metric,
    class = "dist"
  )
  list(kind = "dist", x = d, distance = metric, input = input)
}
