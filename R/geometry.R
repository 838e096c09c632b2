# Ward, centroid and median linkage have a meaning only in Euclidean space.

abort_geometry <- function(linkage, ...) {
  abort(
    "geometry", "Linkage ", quoted(linkage), " needs Euclidean distances, but ", ...,
    ". Use \"average\" or \"complete\" linkage, or a Euclidean, cosine or correlation distance."
  )
}

# The linkage, metric and power of a fit, checked against each other.
check_method <- function(linkage, distance, p) {
  linkage <- match_linkage(linkage)
  if (identical(distance, "euclidean")) {
    return(list(linkage = linkage, distance = distance, p = 2))
  }
  distance <- if (is_choice(distance, metric_names)) {
    distance[[1L]]
  } else {
    match_metric(distance, "distance")
  }
  p <- check_power(p, distance)
  if (linkage %in% geometric_linkages) {
    if (distance == "minkowski" && p == 2) distance <- "euclidean"
    if (!is_straight(distance)) abort_geometry(linkage, "`distance` is ", quoted(distance))
  }
  list(linkage = linkage, distance = distance, p = p)
}

match_linkage <- function(linkage) {
  if (is_choice(linkage, linkage_names)) {
    return(linkage[[1L]])
  }
  if (is_string(linkage) && tolower(linkage) == "ward") {
    abort(
      "argument", "`linkage = \"ward\"` is ambiguous. Use \"ward.D2\" for Ward's method, which is ",
      "SciPy's \"ward\", or \"ward.D\" for what \"ward\" means in stats."
    )
  }
  match_choice(linkage, linkage_names, "linkage")
}

# Whether a metric is a straight line between rows, or between their unit vectors.
is_straight <- function(distance) isTRUE(distance %in% c("euclidean", angular_metrics))

# Whether a metric is 1 - similarity, which is half the square of that line.
is_complement <- function(distance) isTRUE(distance %in% c("cosine", "pearson", "spearman"))

# Whether a `dist` names a metric that we know not to be Euclidean.
names_other_metric <- function(d) {
  metric <- attr(d, "method")
  is.character(metric) && length(metric) == 1L && switch(metric,
    euclidean = ,
    mantegna = FALSE,
    minkowski = !isTRUE(attr(d, "p") == 2),
    metric %in% metric_names
  )
}

# Tests a bounded sample. The name of the metric is no proof, since `d^2` keeps it.
looks_euclidean <- function(d) {
  n <- attr(d, "Size")
  sample <- if (n <= 64) seq_len(n) else as.integer(round(seq(1, n, length.out = 64)))
  !isTRUE(core_euclidean_defect(d, n, sample) > 1e-6)
}

# The distances as straight lines, for a geometric linkage.
straight_distances <- function(d, linkage, test) {
  metric <- attr(d, "method")
  if (is_complement(metric)) {
    d <- sqrt(2 * d)
  } else if (names_other_metric(d)) {
    abort_geometry(linkage, "`x` holds ", quoted(metric), " distances")
  }
  if (test && !looks_euclidean(d)) {
    abort_geometry(
      linkage, "no points have the distances in `x` (were they squared, rounded, or computed ",
      "with missing values?)"
    )
  }
  d
}
