# Column scaling. Weights count as repeated rows.

scale_names <- c("none", "sd", "mad", "range")

# The `center` and `spread` of each column. A spread of 0 is replaced from the scaling `fallback`,
# if there is one.
fit_scaling <- function(x, scale, weights, fallback = NULL) {
  both <- vapply(seq_len(ncol(x)), function(j) {
    values <- x[, j]
    present <- if (anyNA(values)) !is.na(values) else TRUE
    values <- values[present]
    if (!length(values) || min(values) == max(values)) {
      return(c(c(values, 0)[1L], 1))
    }
    switch(scale,
      sd = mean_and_sd(values, weights[present]),
      mad = median_and_mad(values, weights[present]),
      range = c(min(values), max(values) - min(values))
    )
  }, numeric(2))
  flat <- which(both[2L, ] == 0)
  if (!is.null(fallback)) {
    both[2L, flat] <- fallback$spread[flat]
  } else if (length(flat)) {
    abort(
      "scale", "Over half the values are equal in ", name_items(flat, colnames(x), "column"),
      " of `x`, so the median absolute deviation is 0. Use `scale = \"sd\"`."
    )
  }
  list(center = both[1L, ], spread = both[2L, ])
}

# Without weights these are the bits of scale(). The power of two keeps the squares in range.
mean_and_sd <- function(values, weights) {
  n <- length(values)
  center <- if (is.null(weights)) .colMeans(values, n, 1L) else sum(weights / sum(weights) * values)
  unit <- 2^floor(log2(max(abs(values - center))))
  squares <- ((values - center) / unit)^2
  if (is.null(weights)) {
    return(c(center, unit * sqrt(sum(squares) / (n - 1))))
  }
  total <- sum(weights)
  c(center, unit * sqrt(sum(weights * squares) / (total - min(1, total / n))))
}

median_and_mad <- function(values, weights) {
  middle <- function(values) {
    if (is.null(weights)) {
      return(stats::median(values))
    }
    order <- order(values)
    share <- cumsum(weights[order]) - sum(weights) / 2
    mean(values[order][c(which.max(share >= 0), which.max(share > 0))])
  }
  center <- middle(values)
  c(center, 1.4826 * middle(abs(values - center)))
}

apply_scaling <- function(x, scaling) {
  for (j in seq_along(scaling$center)) x[, j] <- (x[, j] - scaling$center[j]) / scaling$spread[j]
  x
}

warn_if_dominated <- function(sd, names) {
  share <- (sd / max(sd))^2
  share <- share / sum(share)
  if (length(sd) > 1L && isTRUE(max(share) > 0.9)) {
    warn(
      "scale", name_items(which.max(share), names, "Column"), " holds ", floor(100 * max(share)),
      "% of the variance, so it all but decides the tree. Use `scale = \"sd\"`, or ",
      "`scale = \"none\"` if that is what you want."
    )
  }
}

# A tree of scale(x) knows nothing of that scaling, so new rows must be given it by the user.
warn_if_unscaled <- function(new, training) {
  center <- attr(training, "scaled:center")
  if (length(center) != ncol(new) || !nrow(new)) {
    return(invisible())
  }
  means <- colMeans(new, na.rm = TRUE)
  if (isTRUE(sum((means - center)^2) < sum(means^2) / 4 && sum(center^2) > 4 * length(center))) {
    warn(
      "scale", "The tree was fitted on the result of `scale()`, but `newdata` looks unscaled. Fit ",
      "with `hc_tree(x, scale = \"sd\")`, which scales new rows for you."
    )
  }
}
