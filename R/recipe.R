# What a tree remembers of how it was made, and the distances that follow from that.

# Raise this, and migrate in check_version(), when the meaning of a saved object changes.
format_version <- 1L

with_recipe <- function(tree, recipe, data) {
  tree <- c(unclass(tree), list(recipe = c(list(version = format_version), recipe)))
  tree$data <- data
  class(tree) <- "hclust"
  tree
}

check_version <- function(version, arg) {
  if (!is_number(version) || version > format_version) {
    abort(
      "version", "`", arg, "` was saved in format ", describe(version), ", but this hclustkit ",
      "reads only up to format ", format_version, ". Update the package."
    )
  }
}

# A tree from elsewhere gets the recipe that its own fields imply. The names "ward" and
# "weighted" are those of cluster::agnes() and fastcluster::hclust.vector().
recipe_of <- function(tree) {
  if (!is.null(tree[["recipe"]])) {
    return(tree[["recipe"]])
  }
  linkage <- if (is_string(tree$method)) tree$method else "unknown"
  list(
    kind = "foreign", linkage = switch(linkage,
      ward = "ward.D2",
      weighted = "mcquitty",
      linkage
    ),
    distance = if (is_string(tree$dist.method)) tree$dist.method, p = 2
  )
}

leaf_count <- function(tree) dim(.subset2(tree, "merge"))[1L] + 1L

has_data <- function(tree) !is.null(tree[["recipe"]]) && !is.null(tree[["data"]])

# A space is what the core measures distances in: `x` is a `dist`, or a matrix that is ready for the
# metric, and leaf i of the tree is its object `objects[i]`.
new_space <- function(x, recipe, objects, by_column = FALSE) {
  stored <- inherits(x, "dist")
  distance <- if (stored) attr(x, "method") else recipe$distance
  list(
    x = x, size = if (stored) attr(x, "Size"), by_column = by_column, distance = distance,
    metric = match(c(distance, NA)[1L], metric_names), p = c(recipe[["p"]], 2)[1L], form = 0L,
    objects = objects, weights = recipe$weights,
    labels = if (stored) attr(x, "Labels") else dimnames(x)[[1L + by_column]]
  )
}

# `data` stands in for what the tree does not carry.
space_of <- function(tree, data = NULL) {
  recipe <- recipe_of(tree)
  if (is.null(data)) {
    if (!has_data(tree)) {
      abort(
        "no_data", "This needs the data behind the tree, which does not carry it. Pass the table ",
        "or the `dist` as `data`, or fit with `keep_data = TRUE`."
      )
    }
    if (recipe$kind == "series") {
      return(series_space(stored_series(tree), recipe))
    }
    return(
      new_space(apply_scaling(tree[["data"]], recipe$scaling), recipe, seq_len(leaf_count(tree)))
    )
  }
  if (inherits(data, "dist")) {
    data <- check_dist(data, "data")
    return(new_space(data, recipe, find_leaves(tree, attr(data, "Labels"), attr(data, "Size"))))
  }
  if (recipe$kind == "series") {
    series <- on_clock_of(read_series(data, "data"), recipe, "data")
    columns <- match(names(recipe$status), colnames(series$values))
    if (!anyNA(columns)) series$values <- columns_of(series$values, columns)
    return(series_space(series, recipe))
  }
  if (!isTRUE(recipe$distance %in% metric_names) ||
    (recipe$kind != "rows" && recipe$distance == "minkowski")) {
    abort("no_data", "The tree does not say how to measure rows, so `data` must be a `dist`.")
  }
  x <- read_features(data, recipe, "data")
  labels <- labels_in(data, tree$labels, recipe$label_column)
  leaves <- find_leaves(tree, if (is.null(labels)) rownames(x) else labels, nrow(x))
  new_space(x[leaves, , drop = FALSE], recipe, seq_along(leaves))
}

# The position of each leaf among `count` objects: by label if both sides have them.
find_leaves <- function(tree, labels, count) {
  own <- tree$labels
  if (is.null(own) || is.null(labels) || identical(as.character(own), as.character(labels))) {
    places <- rows_kept(tree[["recipe"]], leaf_count(tree), count)
    if (is.null(places)) {
      abort(
        "labels", "`data` has ", count_text(count), " objects, but the tree has ",
        count_text(leaf_count(tree)), ". Pass the data that it was made from."
      )
    }
    return(places)
  }
  check_unique(own, "the tree")
  check_unique(labels, "`data`")
  places <- match(own, labels)
  if (anyNA(places)) {
    abort("labels", "`data` lacks ", name_items(which(is.na(places)), own), " of the tree.")
  }
  places
}

check_unique <- function(labels, subject) {
  repeated <- anyDuplicated(labels)
  if (repeated) {
    abort(
      "labels", "The label ", quoted(labels[repeated]), " is repeated in ", subject,
      ", so objects cannot be matched by label. Make the labels unique."
    )
  }
}

# The columns that a tree was fitted on, taken from new rows and scaled as in that fit.
read_features <- function(x, recipe, arg) {
  columns <- recipe$columns
  if (is.null(dim(x)) && is.atomic(x) && isTRUE(recipe$width > 1L)) x <- t(x)
  if (!is.null(columns) && !is.null(colnames(x)) && !identical(colnames(x), columns)) {
    x <- select_columns(x, columns, recipe$label_column, arg)
  }
  # A table with columns to spare has labels among them. Otherwise every row stays, even an empty
  # one.
  spare <- is.data.frame(x) && is.null(columns) && !identical(ncol(x), recipe$width)
  x <- if (spare) read_rows(x, arg, drop_empty = FALSE)$x else as_numeric_matrix(x, arg)
  if (!is.null(recipe$width) && ncol(x) != recipe$width) {
    abort(
      "columns", "`", arg, "` has ", ncol(x), " columns, but the tree was fitted on ", recipe$width,
      "."
    )
  }
  check_finite(x, rownames(x), arg)
  apply_scaling(x, recipe$scaling)
}

select_columns <- function(x, columns, label_column, arg) {
  present <- colnames(x)
  check_unique(c(columns), "the tree's columns")
  check_unique(present[present %in% columns], paste0("the columns of `", arg, "`"))
  places <- match(columns, present)
  # Letter case is forgiven where that leaves no doubt.
  if (anyNA(places) && !anyDuplicated(tolower(present)) && !anyDuplicated(tolower(columns))) {
    places <- match(tolower(columns), tolower(present))
  }
  if (anyNA(places)) {
    abort("columns", "`", arg, "` lacks ", name_items(which(is.na(places)), columns, "column"), ".")
  }
  if (!is.data.frame(x)) {
    return(x[, places, drop = FALSE])
  }
  x <- as.data.frame(x)
  features <- as_numeric_matrix(x[places], arg)
  if (isTRUE(label_column %in% present)) rownames(features) <- as_labels(x[[label_column]])
  features
}
