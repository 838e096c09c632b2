# What R knows of metrics and linkages is read from the core's tables, when the package is loaded.

traits <- new.env(parent = emptyenv())

load_traits <- function() {
  tables <- core_traits()
  for (kind in names(tables)) {
    flags <- cbind(do.call(rbind, tables[[kind]]), all = TRUE)
    traits[[kind]] <- apply(flags, 2L, function(flag) names(which(flag)), simplify = FALSE)
  }
}

# Up to this many rows, hc_tree() breaks ties as stats does. Their matrix takes 16 MB.
stats_tie_limit <- function() 2000L

# How the core is to build a tree. Only a call on R's own thread can `explain`.
method_for <- function(recipe, explain = TRUE) {
  if (!is.null(recipe[["weights"]]) && !recipe$linkage %in% traits$linkages$weighted) {
    abort("argument", "Linkage ", quoted(recipe$linkage), " takes no `weights`. Repeat the rows.")
  }
  list(
    linkage = recipe$linkage, beta = recipe[["beta"]], min_points = recipe[["min_points"]],
    stats_ties_up_to = stats_tie_limit(), engine = getOption("hclustkit.engine"),
    explain = explain && isTRUE(getOption("hclustkit.explain"))
  )
}

# Called by the core.
explain_plan <- function(engine, reason, objects) {
  inform(
    "plan", "Engine ", quoted(engine), " takes ", count_text(objects), " objects, because ", reason,
    "."
  )
}
