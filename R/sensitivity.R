#' How much do the groups depend on your choices?
#'
#' Fits again with one choice changed at a time, cuts into as many groups, and compares the result
#' with the original.
#'
#' @inheritParams hc_stability
#' @param ... Other values to try, by the name of the argument. For series: `linkage`, `distance`,
#'   `transform`, `window`, `remove`, `min_obs` and `k`. For rows: `linkage`, `distance`, `scale`,
#'   `p` and `k`. Use a list for `remove`, as in `remove = list(NULL, "market")`.
#' @param shift For series: by how many observations to move the end of the window, as negative
#'   numbers; or `NULL`. Windows move only backwards, since the tree knows nothing after its end. A
#'   window that would start before the data is shortened.
#' @return An `hc_sensitivity` object with `print()`, `summary()`, `plot()` and `as.data.frame()`
#'   methods. It holds:
#'   * `variants`: a data frame of each `choice` and `value`, with the adjusted Rand index `ari` on
#'     the `n` objects that have a group in both results.
#'   * `overlap`: a matrix, variants by original groups, of each group's best Jaccard overlap.
#' @export
#' @examples
#' groups <- hc_cut(hc_series(sp500_px, window = 252), k = 5)
#' hc_sensitivity(groups, linkage = c("average", "complete"), window = c(126, 504))
hc_sensitivity <- function(groups, ..., shift = c(-1, -5, -21), workers = NULL) {
  groups <- check_refittable(groups)
  changes <- list(...)
  kind <- groups$tree$recipe$kind
  allowed <- c("linkage", "k", switch(kind,
    rows = c("distance", "scale", "p"),
    series = c("distance", "transform", "window", "remove", "min_obs")
  ))
  if (length(changes) && (is.null(names(changes)) || !all(names(changes) %in% allowed))) {
    abort(
      "argument", "The choices in `...` must be named from ", enumerate(quoted(allowed), Inf), "."
    )
  }
  if (kind == "series") {
    shift <- check_shift(shift, groups$tree, given = !missing(shift))
    changes <- c(changes, if (length(shift)) list(shift = shift))
  } else if (!missing(shift) && length(shift)) {
    abort("argument", "`shift` applies only to groups of series.")
  }
  tasks <- unlist(Map(function(choice, values) {
    if (is.null(values) || length(dim(values))) values <- list(values)
    lapply(values, function(value) list(choice = choice, value = value))
  }, names(changes), changes, USE.NAMES = FALSE), recursive = FALSE)
  if (!length(tasks)) abort("argument", "Name a choice to vary, as in `linkage = \"average\"`.")
  results <- map_tasks(tasks, "compare_variant", groups, workers, "Refitting")
  value_text <- function(value) {
    if (is.null(value)) "none" else if (length(value) == 1L) format(value) else "factors"
  }
  variants <- data.frame(
    choice = vapply(tasks, `[[`, "", "choice"),
    value = vapply(tasks, function(task) value_text(task$value), ""),
    ari = vapply(results, `[[`, 0, "ari"), n = vapply(results, `[[`, 0L, "n"), row.names = NULL
  )
  overlap <- do.call(rbind, lapply(results, `[[`, "overlap"))
  dimnames(overlap) <- list(paste(variants$choice, "=", variants$value), group_numbers(groups))
  structure(
    list(variants = variants, overlap = overlap, version = format_version),
    class = "hc_sensitivity"
  )
}

# Of the default shifts, those that the data is too short for are dropped.
check_shift <- function(shift, tree, given) {
  if (length(shift) && (!is_whole(shift) || any(shift >= 0))) {
    abort("argument", "`shift` must be negative whole numbers: a later window would look ahead.")
  }
  possible <- length(observations(tree[["data"]], tree$recipe$transform)$days) + shift >= 3L
  if (given && !all(possible)) abort("window", "`shift` ", min(shift), " reaches before the data.")
  shift[possible]
}

compare_variant <- function(groups, task) {
  tree <- if (task$choice == "k") groups$tree else refit(groups$tree, task$choice, task$value)
  n <- leaf_count(tree)
  k <- if (task$choice == "k") {
    check_count(task$value, "k", most = n)
  } else {
    min(cluster_count(groups), n)
  }
  other <- cut_by(tree, list(k = k, min_size = groups$rule$min_size, steps = n - k))$cluster
  both <- !is.na(groups$cluster) & !is.na(other)
  a <- unname(groups$cluster[both])
  b <- unname(other[both])
  cells <- a + (b - 1) * max(0L, a)
  cell <- match(cells, cells)
  shared <- tabulate(cell)[cell]
  jaccard <- shared / (tabulate(a)[a] + tabulate(b)[b] - shared)
  best_first <- order(jaccard, decreasing = TRUE)
  list(
    ari = adjusted_rand(a, b), n = sum(both),
    overlap = jaccard[best_first][match(group_numbers(groups), a[best_first])]
  )
}

# The tree from the same data with one choice changed.
refit <- function(tree, choice, value) {
  recipe <- tree$recipe
  recipe$version <- NULL
  if (choice %in% c("linkage", "distance", "p")) {
    recipe[choice] <- list(value)
    method <- if (recipe$kind == "dist") {
      list(linkage = match_linkage(value))
    } else {
      check_method(recipe$linkage, recipe$distance, recipe$p)
    }
    recipe[names(method)] <- method
  }
  if (recipe$kind != "series") {
    if (choice == "scale") recipe$scale <- match_choice(value, scale_names, "scale")
    if (recipe$kind == "rows") check_complete(tree[["data"]], recipe$linkage, "x")
    fields <- fit_objects(tree[["data"]], recipe, tree$labels)$fields
    return(new_hclust(fields, tree$labels, recipe$linkage, NULL, recipe$distance))
  }
  series <- stored_series(tree)
  if (choice == "transform") recipe$transform <- match_choice(value, transform_names, "transform")
  if (choice == "min_obs") recipe$min_obs <- check_count(value, "min_obs", 3)
  if (choice == "remove") recipe["remove"] <- list(read_removal(value, series))
  back <- if (choice == "shift") -value else 0L
  available <- length(observations(series$values, recipe$transform)$days) - back
  size <- if (choice == "window") {
    check_count(value, "window", 3)
  } else {
    min(length(recipe$days), available)
  }
  recipe <- place_window(recipe, series, size, back)
  prepared <- prepare_window(window_values(series, recipe), recipe)
  check_enough_series(prepared$status)
  fit_prepared(prepared, recipe, series$values)
}

#' @export
print.hc_sensitivity <- function(x, ...) {
  cat("Agreement with the original groups when one choice changes\n")
  print(summary(x), digits = 2, row.names = FALSE)
  invisible(x)
}

#' @export
summary.hc_sensitivity <- function(object, ...) {
  by_variant <- function(f) unname(apply(object$overlap, 1L, f, na.rm = TRUE))
  data.frame(object$variants, mean_overlap = by_variant(mean), least_overlap = by_variant(min))
}

#' @export
as.data.frame.hc_sensitivity <- function(x, ...) {
  data.frame(
    x$variants[row(x$overlap), ],
    group = as.integer(colnames(x$overlap))[col(x$overlap)], jaccard = c(x$overlap),
    row.names = NULL
  )
}

#' @export
plot.hc_sensitivity <- function(x, main = "Sensitivity of the groups", ...) {
  rows <- rev(seq_len(nrow(x$overlap)))
  at <- plot_rows(
    rownames(x$overlap)[rows], "Adjusted Rand index (dot) and each group's overlap (ticks)", main,
    ...,
    from = min(0, x$variants$ari, na.rm = TRUE)
  )
  graphics::points(c(x$overlap[rows, ]), rep(at, ncol(x$overlap)), pch = "|", col = "grey55")
  graphics::points(x$variants$ari[rows], at, pch = 19, cex = 1.3, col = "#0072B2")
  invisible(x)
}
