# Checks of single arguments. Each returns the value in the form that the code wants.

# In the order of the C++ enums.
linkage_names <- c(
  "ward.D", "single", "complete", "average", "mcquitty", "median", "centroid", "ward.D2"
)
metric_names <- c(
  "euclidean", "maximum", "manhattan", "canberra", "binary", "minkowski",
  "cosine", "pearson", "spearman", "mantegna"
)

angular_metrics <- c("cosine", "pearson", "spearman", "mantegna")
geometric_linkages <- c("ward.D", "ward.D2", "centroid", "median")

is_string <- function(x) is.character(x) && length(x) == 1L && !is.na(x)

is_number <- function(x) is.numeric(x) && length(x) == 1L && !is.na(x)

describe <- function(x) {
  if (is_string(x)) {
    quoted(x)
  } else if (is.atomic(x) && length(x) == 1L) {
    format(x)
  } else {
    paste0("an object of class ", quoted(class(x)[1L]), " and length ", length(x))
  }
}

is_choice <- function(x, choices) is.character(x) && length(x) == 1L && !is.na(match(x, choices))

# Any letter case, and any abbreviation that fits one choice.
match_choice <- function(x, choices, arg) {
  if (is_choice(x, choices)) {
    return(x[[1L]])
  }
  if (is.factor(x)) x <- as.character(x)
  found <- if (is_string(x)) pmatch(x, choices) else NA
  if (is.na(found) && is_string(x)) found <- pmatch(tolower(x), tolower(choices))
  if (is.na(found)) {
    abort(
      "argument", "`", arg, "` must be ", enumerate(quoted(choices), Inf, "or"),
      ", not ", describe(x), "."
    )
  }
  choices[found]
}

# The six of stats come first, so that "man" and "c" mean what they mean there.
match_metric <- function(x, arg) {
  if (is.factor(x)) x <- as.character(x)
  found <- if (is_string(x)) pmatch(x, c(metric_names[1:6], "euclidian")) else NA
  if (!is.na(found)) {
    return(metric_names[if (found == 7L) 1L else found])
  }
  if (is_string(x) && nzchar(x) && startsWith("euclid", x)) {
    "euclidean"
  } else {
    match_choice(x, metric_names, arg)
  }
}

check_power <- function(p, metric) {
  if (metric != "minkowski") {
    return(2)
  }
  if (!is_number(p) || !is.finite(p) || p <= 0) {
    abort("argument", "`p` must be one finite number above 0, not ", describe(p), ".")
  }
  as.double(p)
}

check_count <- function(x, arg, least = 1, most = .Machine$integer.max) {
  if (!is_number(x) || x != round(x) || x < least || x > most) {
    range <- if (most < .Machine$integer.max) paste("to", count_text(most)) else "up"
    abort(
      "argument", "`", arg, "` must be one whole number from ", least, " ", range,
      ", not ", describe(x), "."
    )
  }
  as.integer(x)
}

check_flag <- function(x, arg) {
  if (!isTRUE(x) && !isFALSE(x)) {
    abort("argument", "`", arg, "` must be TRUE or FALSE, not ", describe(x), ".")
  }
  x
}

check_weights <- function(weights, n, labels, arg) {
  if (!holds_numbers(weights) || length(weights) != n) {
    abort(
      "weights", "`", arg, "` must hold one number for each of the ", count_text(n),
      " objects, not ", describe(weights), "."
    )
  }
  weights <- as.double(weights)
  bad <- which(is.na(weights) | weights < 1e-15 | weights > 1e15)
  if (length(bad)) {
    abort(
      "weights", "`", arg, "` must be positive, from 1e-15 to 1e15, but is not for ",
      name_items(bad, labels), ". Drop objects that are to have no weight."
    )
  }
  weights
}

# Returns `d` as doubles.
check_dist <- function(d, arg) {
  if (core_is_sound_dist(d)) {
    return(d)
  }
  n <- attr(d, "Size")
  if (is.null(n)) {
    remedy <- if (length(dim(d)) == 2L && nrow(d) == ncol(d)) {
      "Convert a square matrix of distances with `as.dist()`."
    } else {
      "Compute distances with `dist()`, or cluster the rows of data with `hc_tree()`."
    }
    abort("dist", "`", arg, "` must be a `dist` object, not ", describe(d), ". ", remedy)
  }
  if (is_number(n) && n %in% 0:1 && !length(d)) abort_too_few(arg, n)
  if (holds_numbers(d)) storage.mode(d) <- "double"
  if (!core_is_sound_dist(d)) {
    abort(
      "dist", "`", arg, "` must hold n (n - 1) / 2 numbers for its `Size` n, but has ",
      count_text(length(d)), " of type ", typeof(d), " for a `Size` of ", describe(n),
      ". Build it again with `dist()` or `as.dist()`."
    )
  }
  d
}

abort_too_few <- function(arg, n) {
  abort("too_few", "There must be n >= 2 objects to cluster, but `", arg, "` has ", n, ".")
}
