#' Assign new rows or series to groups
#'
#' The groups and the scaling of the training data stay as they are; nothing is refitted.
#'
#' @section Rules:
#' `"nearest"` is the distance to a group's nearest member, `"average"` the mean distance to its
#' members, and `"centroid"` the distance to their mean. `"linkage"` is one more step of the tree's
#' own linkage:
#'
#' | Linkage | Cost of joining a group of m members |
#' |---|---|
#' | single, complete, average | the least, greatest or mean distance to them |
#' | mcquitty | the mean distance, with each member weighted by 2^-depth |
#' | centroid, median | the distance to their mean; to their mean weighted by 2^-depth |
#' | ward.D2 | `sqrt(2 * m / (m + 1))` times the distance to their mean |
#' | ward.D | the distance that the row would have if it had stayed single in the tree |
#'
#' Costs are on the scale of the tree's heights. For rows, a rule that uses means takes time
#' proportional to the number of groups, and any other to the number of training rows.
#'
#' @param object An `hc_groups` object.
#' @param newdata New rows, whose columns are matched by name; others are ignored. For groups of
#'   series: new series in any form that [hc_series()] takes. They are aligned by date inside the
#'   window and transformed as the training data was.
#' @param rule `"linkage"`, `"nearest"`, `"average"` or `"centroid"`.
#' @param type `"group"` or `"detail"`.
#' @param data The training rows, for a tree that does not carry them.
#' @param ... Not used.
#' @return For `"group"`, the group of each new object, named by label. A series with fewer than
#'   `min_obs` days in the window, or a constant one, gets `NA`, with a message.
#'
#'   For `"detail"`, a data frame with the columns `id`, `group`, `cost`, `runner_up`, `margin` (how
#'   much more the runner-up costs), `overlap` (the columns or days observed) and `outlier`. An
#'   outlier is on average farther from its group than any training object is from its own, so it
#'   fits no group. That is judged on a sample of about 2,000 training objects.
#' @export
#' @examples
#' groups <- hc_cut(hc_tree(USArrests[-(1:3), ], scale = "sd"), k = 4)
#' predict(groups, USArrests[1:3, ])
#' predict(groups, USArrests[1:3, ], type = "detail")
predict.hc_groups <- function(object, newdata, rule = "linkage", type = "group", data = NULL, ...) {
  check_no_dots(...)
  groups <- check_groups(object, "object")
  rule <- match_choice(rule, c("linkage", "nearest", "average", "centroid"), "rule")
  detail <- match_choice(type, c("group", "detail"), "type") == "detail"
  if (missing(newdata)) {
    abort("argument", "`newdata` is missing. The fitted groups are in `$cluster`.")
  }
  space <- space_of(groups$tree, data)
  if (!is.null(space$size)) {
    abort("no_data", "New rows cannot be measured against a `dist`. Fit `hc_tree()` on the rows.")
  }
  recipe <- recipe_of(groups$tree)
  if (space$by_column) {
    new <- read_new_series(newdata, recipe, space)
  } else {
    if (recipe$kind != "rows") {
      recipe[c("columns", "width")] <- list(colnames(space$x), ncol(space$x))
    }
    x <- read_features(newdata, recipe, "newdata")
    warn_if_unscaled(x, if (is.null(data)) groups$tree[["data"]] else data)
    new <- list(x = x, labels = rownames(x), count = nrow(x), usable = seq_len(nrow(x)))
  }
  best <- price_groups(groups, space, new$x, rule, detail)
  # `usable` says which of the new objects were priced.
  spread <- function(values) {
    if (length(values) < new$count) values[match(seq_len(new$count), new$usable)] else values
  }
  if (!detail) {
    return(stats::setNames(spread(best$group), new$labels))
  }
  data.frame(
    id = if (is.null(new$labels)) seq_len(new$count) else new$labels,
    group = spread(best$group), cost = spread(best$cost), runner_up = spread(best$runner_up),
    margin = spread(best$runner_up_cost - best$cost),
    overlap = if (space$by_column) new$overlap else as.integer(rowSums(!is.na(new$x))),
    outlier = spread(is_outlier(groups, space, new$x, best$group))
  )
}

check_no_dots <- function(...) {
  if (...length()) {
    abort("argument", "Unknown ", name_items(seq_len(...length()), ...names(), "argument"), ".")
  }
}

# In the order of the C++ enum.
reductions <- c("least", "greatest", "sum")
forms <- c(natural = 0L, chord = 1L, squared = 2L)

object_count <- function(x, space) dim(x)[1L + space$by_column]

assign_objects <- function(space, x, members, reduction, scale, shift, detail) {
  k <- length(members$sizes)
  pricing <- list(
    reduction = match(reduction, reductions), scale = rep_len(scale, k), shift = rep_len(shift, k)
  )
  labels <- dimnames(x)[[1L + space$by_column]]
  core_assign(space, x, object_count(x, space), members, pricing, detail, labels)
}

# The best group for each object of `x`; with `detail`, also its cost and the runner-up's.
price_groups <- function(groups, space, x, rule, detail) {
  group <- leaf_groups(groups)
  if (all(is.na(group))) abort("groups", "There is no group to join: all are below `min_size`.")
  own_linkage <- recipe_of(groups$tree)$linkage
  linkage <- switch(rule,
    linkage = own_linkage,
    nearest = "single",
    rule
  )
  if (!linkage %in% linkage_names) {
    abort(
      "argument", "There is no rule for the linkage ", quoted(linkage),
      ". Use `rule = \"average\"`."
    )
  }
  geometric <- linkage %in% geometric_linkages
  if (geometric && !is_straight(space$distance)) {
    abort_geometry(linkage, "the tree uses ", quoted(space$distance))
  }
  if (geometric && !space$by_column) check_complete(x, linkage, "newdata")
  if (geometric || own_linkage %in% geometric_linkages) space$form <- forms[["chord"]]
  members <- members_by(group, space)
  if (linkage %in% c("mcquitty", "median")) {
    depth <- core_cut(groups$tree$merge, steps_made(groups$tree, groups$rule))$depth
    members$mass <- 2^-depth[members$leaves]
  }
  total <- sum_by_group(members$mass, members$sizes)
  factor <- if (linkage %in% c("ward.D", "ward.D2")) 2 * total / (total + 1) else 1
  best <- if (!geometric) {
    reduction <- switch(linkage,
      single = "least",
      complete = "greatest",
      "sum"
    )
    assign_objects(
      space, x, members, reduction, if (reduction == "sum") 1 / total else 1, 0, detail
    )
  } else if (linkage == "ward.D" || space$by_column) {
    price_by_members(groups, space, x, members, linkage, factor / total, detail)
  } else {
    price_by_centres(space, x, members, total, sqrt(factor), detail)
  }
  numbers <- which(tabulate(group) > 0L)
  if (!identical(numbers, seq_along(numbers))) {
    best[c("group", "runner_up")] <- list(numbers[best$group], numbers[best$runner_up])
  }
  best$cost[is.na(best$group[seq_along(best$cost)])] <- NA
  best$runner_up_cost[is.na(best$runner_up)] <- NA
  best
}

price_by_centres <- function(space, x, members, total, scale, detail) {
  rows <- space$x[members$objects, , drop = FALSE]
  check_complete(rows, "centroid", "data")
  if (space$distance != "euclidean") {
    rows <- core_unit_rows(rows, space$metric, rownames(rows))
    x <- core_unit_rows(x, space$metric, rownames(x))
  }
  k <- length(total)
  index <- rep(seq_len(k), members$sizes)
  centres <- rowsum(rows * (members$mass / total[index]), index, reorder = FALSE)
  assign_objects(
    new_space(centres, list(distance = "euclidean"), seq_len(k)), x,
    list(objects = seq_len(k), mass = rep(1, k), sizes = rep(1L, k)), "least", scale, 0, detail
  )
}

# The squared distance to a mean is the mean squared distance to the members, less their variance.
# That needs only distances between pairs, so it serves series with gaps. ward.D is the same sum
# without the squares.
price_by_members <- function(groups, space, x, members, linkage, scale, detail) {
  squares <- linkage != "ward.D"
  if (squares) space$form <- forms[["squared"]]
  tree <- groups$tree
  # For series, ward.D's heights may hold a constant that makes them Euclidean.
  from_heights <- linkage == "ward.D2" || (!squares && !space$by_column)
  if (from_heights && identical(linkage, tree[["recipe"]]$linkage)) {
    # Ward's heights inside a group add up to twice its scatter.
    cut <- core_cut(tree$merge, steps_made(tree, groups$rule))
    inside <- c(
      rowsum(
        c(tree$height[!is.na(cut$step)]^(1 + squares), 0 * cut$leaf),
        c(cut$step[!is.na(cut$step)], cut$leaf)
      )
    )
    scatter <- inside[cut$leaf[members$leaves[cumsum(members$sizes)]]] / 2
  } else {
    total <- sum_by_group(members$mass, members$sizes)
    others <- rep(total, members$sizes) - pmin(members$mass, 1)
    within <- core_member_fit(space, members, FALSE)$within
    scatter <- sum_by_group(members$mass * within * others, members$sizes) / (2 * total)
  }
  best <- assign_objects(space, x, members, "sum", scale, scatter, detail)
  for (cost in if (squares) c("cost", "runner_up_cost")) best[[cost]] <- sqrt(pmax(best[[cost]], 0))
  best
}

is_outlier <- function(groups, space, x, assigned) {
  group <- leaf_groups(groups)
  members <- thin_members(members_by(group, space), 2000)
  if (!is.null(members$unit)) members$mass <- members$mass / members$unit
  narrow <- narrow_space(space, members)
  usual <- max(core_member_fit(narrow$space, narrow$members, FALSE)$within, na.rm = TRUE)
  outlier <- rep(NA, length(assigned))
  by_group <- split(seq_along(members$leaves), group[members$leaves])
  for (new in split(seq_along(assigned), assigned)) {
    own <- by_group[[as.character(assigned[new[1L]])]]
    one <- list(
      objects = narrow$members$objects[own], mass = members$mass[own], sizes = length(own)
    )
    chosen <- if (space$by_column) x[, new, drop = FALSE] else x[new, , drop = FALSE]
    outlier[new] <- assign_objects(
      narrow$space, chosen, one, "sum", 1 / sum(one$mass), 0, TRUE
    )$cost > usual
  }
  outlier
}
