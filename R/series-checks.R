# Values of series that would give wrong groups: codes for missing values, and prices as returns.

check_values <- function(values, transform, arg) {
  columns <- core_column_summary(values)
  refuse <- function(bad, problem, remedy) {
    abort(
      "values", "`", arg, "` has ", problem, " in ",
      name_items(which(bad), colnames(values), "column"), ". ", remedy
    )
  }
  if (any(columns$infinite)) refuse(columns$infinite, "infinite values", "Set them to NA.")
  for (extremes in if (any(columns$count > 0L)) list(columns$low, columns$high)) {
    seen <- extremes[columns$count > 0L]
    value <- seen[which.max(abs(seen))]
    if (is_missing_code(value, values[, extremes == value, drop = FALSE], transform != "none")) {
      refuse(
        extremes == value, paste("the value", as_labels(value)),
        "It lies far from all others, as a code for a missing value does. Set it to NA."
      )
    }
  }
  if (transform %in% c("log_return", "return") && any(columns$low <= 0)) {
    refuse(
      columns$low <= 0, paste0("prices of 0 or less, such as ", format(min(columns$low)), ","),
      "Set them to NA, or if these are already returns use `transform = \"none\"`."
    )
  }
}

# A code such as -99.99 lies ten spreads from the middle of the `series` that hold it. It is made of
# nines, or it recurs with nothing near it; among `prices`, that may be a frozen one.
is_missing_code <- function(value, series, prices) {
  nines <- grepl("^-?99+([.]9+)?$", as_labels(value))
  recurs <- value != 0 && (!prices || value < 0) && any(colSums(series == value, na.rm = TRUE) >= 3)
  if (!nines && !recurs) {
    return(FALSE)
  }
  rest <- series[which(series != value)]
  middle <- stats::median(rest)
  far <- abs(value - middle)
  # Other codes, such as -66 beside -88, do not count as near.
  low <- rest[rest < min(-1, middle - 10 * stats::mad(rest)) & rest == round(rest)]
  rest <- rest[!rest %in% low[duplicated(low)]]
  length(unique(rest)) >= 20L && far > 10 * stats::mad(rest) && stats::mad(rest) > 0 &&
    ((nines && value < 0) || far > 2 * max((rest - middle) * sign(value - middle)))
}

# Levels move little from one day to the next, against their whole range. The ratio of the two
# variances (von Neumann 1941) is about 2 for returns, and for a random walk seldom above 40 / days.
level_columns <- function(values) {
  columns <- core_column_summary(values)
  roughness <- (core_step_size(values) / columns$sd)^2
  positive <- columns$low > 0
  levels <- which(
    roughness < 0.8 & columns$count >= 5L &
      (positive | roughness * columns$count < 40 & columns$count >= 30L)
  )
  clear <- roughness < 0.2 & columns$count >= 30L & (positive | roughness * columns$count < 20)
  if (length(levels) > sum(columns$count > 0L) / 2 || any(clear, na.rm = TRUE)) levels
}

# Levels are accepted alongside series that are `known` to be levels themselves.
check_not_prices <- function(values, arg = "x", known = NULL) {
  levels <- level_columns(values)
  if (length(levels) && (is.null(known) || !length(level_columns(known)))) {
    remedy <- if (arg == "x") {
      paste(
        "Set `transform` to \"log_return\" or \"return\" for prices, to \"change\" for sums of",
        "returns, or to \"none\" to use them as they are."
      )
    } else {
      "Give returns, since no `transform` is applied to them."
    }
    abort(
      "prices", "The values in ", name_items(levels, colnames(values), "column"), " of `", arg,
      "` look like prices, whose correlations are spurious. ", remedy
    )
  }
}

# Returns written as 1.02 are positive, so nothing else would tell them from prices. The first rows
# are enough to show it.
check_are_prices <- function(values) {
  first <- utils::head(values, 30L)
  varied <- sum(core_column_summary(first)$sd > 0) > 1L && nrow(first) == 30L
  near_one <- varied && abs(stats::median(first, na.rm = TRUE) - 1) < 0.1
  if (near_one && !length(level_columns(first))) {
    abort(
      "prices", "The values jump about 1, as gross returns do. Give returns such as 0.02 ",
      "with `transform = \"none\"`, or for prices set `transform = \"log_return\"`."
    )
  }
}
