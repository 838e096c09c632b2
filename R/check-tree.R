# Trees can come from anywhere, and the core trusts what it is given.

# Returns the tree with `merge` and `order` as integers and `height` as doubles.
check_tree <- function(tree, arg = "tree") {
  if (!inherits(tree, "hclust") || !is.list(tree)) {
    remedy <- if (inherits(tree, "hc_groups")) {
      "Pass its `$tree`."
    } else {
      "Fit data with `hc_tree()`, or convert another kind of tree with `as.hclust()`."
    }
    abort("tree", "`", arg, "` must be an `hclust` object, not ", describe(tree), ". ", remedy)
  }
  recipe <- .subset2(tree, "recipe")
  if (!is.null(recipe)) check_version(recipe$version, arg)
  if (nzchar(core_bad_field(tree))) convert_fields(tree, arg) else tree
}

convert_fields <- function(tree, arg) {
  malformed <- function(...) abort("tree", "`", arg, "` is not a valid `hclust`: ", ..., ".")
  tree$merge <- check_merge(tree[["merge"]], malformed)
  if (is.numeric(tree[["height"]])) tree$height <- as.double(tree$height)
  if (is_whole(tree[["order"]])) tree$order <- as.integer(tree$order)
  if (is.list(tree[["labels"]])) tree$labels <- as.character(tree$labels)
  n <- leaf_count(tree)
  switch(core_bad_field(tree),
    height = malformed("`height` must be ", count_text(n - 1L), " numbers, none missing"),
    order = malformed("`order` must hold each of 1 to ", count_text(n), " once"),
    labels = malformed("there must be ", count_text(n), " `labels`"),
    data = malformed("its `data` does not match its leaves"),
    tree
  )
}

is_whole <- function(x) {
  is.numeric(x) && !anyNA(x) &&
    (is.integer(x) || all(x == round(x) & abs(x) <= .Machine$integer.max))
}

check_merge <- function(merge, malformed) {
  if (!is.matrix(merge) || ncol(merge) != 2L || nrow(merge) < 1L || !is_whole(merge)) {
    malformed("`merge` must be a matrix of whole numbers in two columns")
  }
  if (!is.integer(merge)) storage.mode(merge) <- "integer"
  step <- core_first_bad_step(merge)
  if (step > 0L) {
    malformed("row ", step, " of `merge` uses a leaf or cluster that does not exist or is taken")
  }
  merge
}

check_groups <- function(groups, arg = "groups") {
  if (!inherits(groups, "hc_groups")) {
    abort("groups", "`", arg, "` must be the result of `hc_cut()`, not ", describe(groups), ".")
  }
  check_version(groups$version, arg)
  groups$tree <- check_tree(groups$tree, paste0(arg, "$tree"))
  groups
}
