# Saved objects. Each carries the version of its format, and is brought up to date as it is used.

# Raise this, and add a step to migrate(), when the meaning of a saved object changes.
format_version <- 2L

migrate <- function(x, arg) {
  tree <- inherits(x, "hclust")
  holder <- if (tree) x[["recipe"]] else x
  version <- if (is.list(holder)) holder[["version"]]
  if (identical(version, format_version)) {
    return(x)
  }
  if (is_count(version) && version > format_version) {
    abort(
      "version", "`", arg, "` was saved in format ", version, ", but this hclustkit reads only up ",
      "to format ", format_version, ". Update the package."
    )
  }
  check_fields(
    "version", paste0(arg, if (tree) "$recipe"),
    version = is_count(version) && (version == format_version || is.list(x <- from_format_1(x)))
  )
  if (tree) x$recipe$version <- format_version else x$version <- format_version
  x
}

# The stored status of each series stands, whatever today's rules would make of it.
from_format_1 <- function(x) {
  if (inherits(x, "hc_groups")) {
    # A cut at a height had no tolerance.
    x$rule$limit <- x$rule[["h"]]
  } else if (inherits(x, "hc_roll")) {
    x$recipe <- series_from_format_1(x$recipe)
    x$times <- times_at(x$recipe$times, x$recipe$days)
    x$settings$refine <- FALSE
  } else if (inherits(x, "hclust") && is_series(x)) {
    x$recipe <- series_from_format_1(x$recipe)
  }
  x
}

series_from_format_1 <- function(recipe) {
  keys <- recipe$times
  recipe$times <- times_from_format_1(keys, recipe$clock)
  recipe$days <- match(recipe$days, keys)
  recipe$base <- if (!is.null(recipe$before)) match(recipe$before[1L], keys)
  recipe$dates <- c(recipe$base, recipe$days)
  recipe$max_stale <- Inf
  recipe[c("clock", "before")] <- NULL
  recipe
}

# `clock` is a unit and perhaps a zone. The keys of dates are days.
times_from_format_1 <- function(keys, clock) {
  stopifnot(is.double(keys))
  switch(clock[1L],
    date = c(
      list(unit = "date", wall = 86400 * keys),
      if (length(clock) > 1L) list(zone = clock[2L], midnights = TRUE)
    ),
    datetime = list(
      unit = "stamp", instant = keys, zone = clock[2L], wall = wall_in(keys, clock[2L])
    ),
    number = number_times(keys),
    position = list(unit = "position", number = keys)
  )
}
