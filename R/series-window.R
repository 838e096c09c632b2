# From a table of series to the window that is clustered.

transform_names <- c("none", "log_return", "return", "change")

# Reads the data of hc_series() or hc_roll() through `end`. Returns its `values`, its `calendar`,
# and a `recipe` that has no window yet. `given` holds those functions' arguments by name.
open_series <- function(x, given) {
  recipe <- c(list(kind = "series"), check_method(given$linkage, given$distance, 2), list(
    transform = match_choice(given$transform, transform_names, "transform"),
    min_obs = check_count(given$min_obs, "min_obs", 3),
    max_stale = if (identical(given$max_stale, Inf)) {
      Inf
    } else {
      check_count(given$max_stale, "max_stale")
    },
    tz = check_zone(given$tz)
  ))
  series <- read_series(x, "x", Filter(Negate(is.null), given[c("time", "id", "value")]), recipe$tz)
  values <- series$values
  known <- if (is.null(given$end)) nrow(values) else count_known(series$times, given$end)
  if (!known && nrow(values)) {
    abort(
      "window", "`end` is before the data, which starts at ", time_text(series$times, 1L),
      ". Give a later one."
    )
  }
  if (known < nrow(values)) values <- values[seq_len(known), , drop = FALSE]
  recipe$times <- times_at(series$times, seq_len(known))
  recipe$order <- series$order
  recipe$roles <- series$roles
  if (!is.null(given$universe)) {
    recipe$universe <- read_universe(given$universe, recipe, colnames(values))
    if (!any(recipe$universe)) {
      abort("argument", "`universe` has no member on any date of `x`. Check its dates.")
    }
    # A series that is never held must not stop the fit with its values.
    values[, colSums(recipe$universe) == 0] <- NA
  }
  calendar <- read_calendar(values, recipe)
  recipe$remove <- read_removal(given$remove, recipe, calendar)
  if (!is.unsorted(recipe$order)) recipe$order <- NULL
  list(values = values, calendar = calendar, recipe = recipe)
}

# The transformed values on the days of a recipe. A change across a missing price is missing.
window_values <- function(values, recipe, arg = "x") {
  rows <- c(recipe[["base"]], recipe$days)
  if (length(rows) < nrow(values)) values <- values[rows, , drop = FALSE]
  check_values(values, recipe$transform, arg)
  if (recipe$transform == "none") {
    return(values)
  }
  now <- values[-1L, , drop = FALSE]
  before <- values[-nrow(values), , drop = FALSE]
  switch(recipe$transform,
    log_return = log(now / before),
    return = now / before - 1,
    change = now - before
  )
}

# What to regress out on the days of the window, or NULL. The market is that of the fitted series.
window_factors <- function(window, fitted, recipe) {
  remove <- recipe[["remove"]]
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

residuals_of <- function(window, factors) {
  if (is.null(factors)) window else core_remove_factors(window, factors)
}

# Series are handled in the order of their names, so that the order of the columns decides no tie,
# no rounding and no place in the dendrogram.
in_name_order <- function(columns, names) columns[name_order(names[columns])]

columns_of <- function(x, columns) {
  if (length(columns) == ncol(x) && !is.unsorted(columns)) x else x[, columns, drop = FALSE]
}

# The space of the series that can have a group, once factors are removed. It also holds the
# `status` of all series, and the `window` of the fitted ones and its `factors`, for resampling.
window_space <- function(window, status, recipe) {
  factors <- window_factors(window, which(status == "fitted"), recipe)
  usable <- which(has_group(status))
  x <- residuals_of(columns_of(window, usable), factors)
  if (!is.null(factors)) status[usable[core_column_summary(x)$sd == 0]] <- "constant"
  kept <- unname(status[usable])
  x <- columns_of(x, which(has_group(kept)))
  kept <- kept[has_group(kept)]
  space <- new_space(x, recipe, which(kept == "fitted"), by_column = TRUE)
  c(space, list(
    assigned = which(kept == "assigned"), status = status, factors = factors,
    window = columns_of(window, which(status == "fitted"))
  ))
}

fit_window <- function(space, recipe, data) {
  labels <- space$labels[space$objects]
  leaves <- name_order(labels)
  fields <- core_fit_series(
    space$x, space$objects[leaves], space$metric, method_for(recipe),
    memory_budget(), labels[leaves]
  )
  recipe$status <- space$status
  new_tree(renumber_leaves(fields, leaves), labels, recipe, data)
}

# The space of a fit's window, with the status that each series had in that fit.
series_space <- function(tree, recipe, data) {
  status <- recipe$status[has_group(recipe$status)]
  values <- if (is.null(data)) tree$data else values_beside(data, recipe, "data")
  own <- vector_objects(status, "the tree")
  values <- columns_of(
    values, join_once(own, new_objects(ncol(values), colnames(values), "`data`"), TRUE)
  )
  values <- read_activity(values, recipe$dates, recipe)$values
  space <- window_space(window_values(values, recipe, "data"), status, recipe)
  if (!identical(space$status, status)) {
    abort("data", "The series in `data` are not those that the tree was fitted on. Pass those.")
  }
  space
}

read_new_series <- function(newdata, recipe, space) {
  calendar <- read_activity(values_beside(newdata, recipe, "newdata"), recipe$dates, recipe)
  window <- window_values(calendar$values, recipe, "newdata")
  if (recipe$transform == "none") check_not_prices(window, "newdata", space$window)
  x <- residuals_of(window, space$factors)
  status <- window_status(x, calendar$activity, recipe, NULL)
  report_status(status[!has_group(status)], recipe)
  usable <- which(has_group(status))
  list(
    x = columns_of(x, usable), labels = colnames(x), count = ncol(x), usable = usable,
    overlap = function() core_column_summary(window)$count
  )
}
