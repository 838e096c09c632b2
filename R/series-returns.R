# From the returns of a window to the series as they are compared: common moves are removed, and
# then days are weighted by volatility and by age.

check_halflife <- function(x, arg) {
  if (!is.null(x) && !is_halflife(x)) {
    abort(
      "argument", "`", arg, "` must be one finite number of observations, 1 or more, or NULL, not ",
      describe(x), "."
    )
  }
  if (!is.null(x)) as.double(x)
}

is_halflife <- function(x) is_number(x) && is.finite(x) && x >= 1

# The roots of weights that average 1. The oldest are kept from underflowing to 0.
age_roots <- function(days, halflife) {
  if (!is.null(halflife)) {
    weights <- 2^-pmin((days - seq_len(days)) / halflife, 100)
    sqrt(weights / mean(weights))
  }
}

has_regions <- function(recipe) is.character(recipe[["remove"]]) && !is.null(names(recipe$remove))

regions_of <- function(series, regions) {
  found <- unname(regions[match_labels(series, names(regions))])
  if (anyNA(found)) {
    abort(
      "labels", "`remove` has no region for ",
      name_items(which(is.na(found)), series, "series", "series"), ". Add one for each, by name."
    )
  }
  found
}

# What to remove on the days of the window, or NULL. Means are those of the fitted series.
window_factors <- function(window, fitted, recipe) {
  remove <- recipe[["remove"]]
  if (has_regions(recipe)) {
    region <- regions_of(colnames(window)[fitted], remove)
    return(vapply(unique(remove), FUN.VALUE = numeric(nrow(window)), function(name) {
      # Less their own mean, one series would be nothing, and two would be opposites.
      market_of(window, if (sum(region == name) > 2L) fitted[region == name] else fitted)
    }))
  }
  if (!is.matrix(remove)) {
    return(if (!is.null(remove)) market_of(window, fitted))
  }
  factors <- remove[recipe$days, , drop = FALSE]
  lacking <- which(!is.finite(rowSums(factors)))
  if (length(lacking)) {
    abort(
      "values", "`remove` lacks a value on ",
      enumerate(time_text(recipe$times, recipe$days[lacking])),
      ", inside the window. Add it, or drop that date from `x`."
    )
  }
  check_values(factors, "none", "remove")
  check_not_prices(factors, "remove", window)
  factors
}

market_of <- function(window, columns) {
  as.matrix(core_market(window, in_name_order(columns, colnames(window))))
}

as_compared <- function(x, factors, recipe) {
  roots <- age_roots(nrow(x), recipe[["halflife"]])
  market <- if (identical(recipe[["remove"]], "mean")) factors
  if (has_regions(recipe)) {
    region <- regions_of(colnames(x), recipe$remove)
    for (name in unique(region)) {
      own <- region == name
      x[, own] <- core_remove_factors(x[, own, drop = FALSE], factors[, name, drop = FALSE], roots)
    }
  } else if (!is.null(factors) && is.null(market)) {
    x <- core_remove_factors(x, factors, roots)
  }
  decay <- if (is.null(recipe[["volatility"]])) 0 else 2^(-1 / recipe$volatility)
  if (is.null(market) && is.null(roots) && decay == 0) {
    return(x)
  }
  # A function gets centred series, whatever it turned out to return.
  metric <- if (is.null(recipe[["measure"]])) recipe$distance else "pearson"
  core_weigh_series(x, market, decay, roots, metric)
}
