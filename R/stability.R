#' How stable are the groups?
#'
#' Clusters resampled data again and again, and measures how well each group and each branch
#' recurs (Hennig 2007). That shows how much the groups owe to the luck of the sample. It is neither
#' a p-value nor evidence that a group will persist.
#'
#' For series, whole dates are drawn in blocks of random length (the stationary bootstrap of Politis
#' and Romano 1994), and the fitted series go through the removal of factors and the ranking again.
#' Under `halflife`, `volatility`, a function as the distance, or removal of regions or the mean,
#' the days are drawn as they were compared, each with its weight.
#'
#' For rows and for a `dist`, 80% of the objects are drawn without replacement and scaled again, and
#' overlaps are measured on those drawn. Each tree is cut into as many groups as the original.
#'
#' The result follows [set.seed()], whatever the number of threads or workers.
#'
#' @param groups An `hc_groups` object.
#' @inheritParams hc_tree
#' @param B The number of replicates.
#' @param block For series, the mean length of a block. The default is the cube root of the number
#'   of observations. Use 1 if days are independent, and more if they are strongly autocorrelated.
#' @return An `hc_stability` object with `print()`, `summary()`, `plot()` and `as.data.frame()`
#'   methods. It holds three data frames:
#'   * `groups`: for each `group`, its `size` in the tree; `jaccard`, its mean overlap with the most
#'     similar group of a replicate, from 0 to 1; `exact`, the share of replicates that hold exactly
#'     this group; and their Monte Carlo standard errors, `jaccard_se` and `exact_se`. As a guide, a
#'     group is stable above 0.75, and dissolves below 0.5.
#'   * `branches`: the same for the `branch` made at each row of `tree$merge`, against all branches
#'     of a replicate. Above 2,000 leaves, only the top 200 or so.
#'   * `members`: for each `id`, its `group`, and the share of replicates in which it `stays` with
#'     that group's best match.
#' @references
#' Hennig, C. (2007). Cluster-wise assessment of cluster stability.
#' *Computational Statistics & Data Analysis* 52, 258-271. \doi{10.1016/j.csda.2006.11.025}
#'
#' Politis, D. N. and Romano, J. P. (1994). The stationary bootstrap.
#' *Journal of the American Statistical Association* 89, 1303-1313.
#' \doi{10.1080/01621459.1994.10476870}
#' @export
#' @examples
#' groups <- hc_cut(hc_series(sp500_px), k = 5)
#' set.seed(1)
#' stability <- hc_stability(groups, B = 200)
#' stability
#' plot(groups, stability = stability)
hc_stability <- function(groups, B = 500, # nolint: object_name_linter.
                         block = NULL, workers = NULL) {
  check_given(groups)
  groups <- check_refittable(groups)
  refuse_if_connected(
    groups$tree, "A subsample would cut the links of `connect`, and so break groups that are ",
    "sound. Use `hc_sensitivity()`."
  )
  replicates <- check_count(B, "B")
  tree <- groups$tree
  n <- leaf_count(tree)
  numbers <- group_numbers(groups)
  group <- leaf_groups(groups)
  cut_into <- cluster_count(groups)
  branches <- if (n <= 2000L) n - 1L else min(n - 1L, max(200L, min(cut_into, 2000L)))
  original <- list(
    merge = tree$merge, group = match(group, numbers), cut_into = cut_into, branches = branches
  )
  job <- if (is_series(tree)) bootstrap_job(tree, block) else subsample_job(tree, block)
  job$original <- original
  seeds <- sample.int(.Machine$integer.max, replicates)
  # Series run in native batches. The rest go one at a time, so that the progress bar moves.
  native <- is_series(tree) && is.null(tree$recipe[["measure"]])
  size <- if (!native) 1L else if (uses_workers(workers)) 25L else replicates
  run <- if (is_series(tree)) "function_replicate" else "subsample_replicate"
  if (native) run <- "bootstrap_replicates"
  parts <- map_tasks(
    unname(split(seeds, (seq_along(seeds) - 1L) %/% size)), run, job, workers, "Resampling"
  )
  jaccard <- do.call(cbind, lapply(parts, `[[`, "jaccard"))
  total <- function(name) Reduce(`+`, lapply(parts, `[[`, name))
  steps <- seq(to = n - 1L, length.out = branches)
  of_groups <- seq_len(nrow(jaccard)) <= length(numbers)
  structure(list(
    groups = data.frame(
      group = numbers, size = tabulate(group)[numbers],
      recurrence(jaccard[of_groups, , drop = FALSE])
    ),
    branches = data.frame(
      branch = steps, height = tree$height[steps], size = core_step_sizes(tree$merge)[steps],
      recurrence(jaccard[!of_groups, , drop = FALSE])
    ),
    members = data.frame(
      id = leaf_names(tree, seq_len(n)), group = group,
      stays = total("stays") / replace(total("seen"), total("seen") == 0L, NA)
    ),
    B = replicates, block = job[["block"]], version = format_version
  ), class = "hc_stability")
}

check_refittable <- function(groups) {
  groups <- check_groups(groups)
  if (!has_data(groups$tree)) {
    abort(
      "no_data",
      "This fits the tree again, so it must come from `hc_tree()` or `hc_series()`, ",
      "with `keep_data = TRUE`."
    )
  }
  if (groups$k == 0L) abort("groups", "There is no group to examine: all are below `min_size`.")
  groups
}

bootstrap_job <- function(tree, block) {
  recipe <- tree$recipe
  space <- space_of(tree)
  days <- nrow(space$window)
  if (is.null(block)) block <- days^(1 / 3)
  if (!is_number(block) || block < 1 || block > days) {
    abort("argument", "`block` must be one number from 1 to ", days, ", not ", describe(block), ".")
  }
  # Factors are estimated again in each replicate, unless a step depends on the order of the days.
  # Then the days are drawn as they were compared, each with its weight.
  again <- is.null(c(recipe[["halflife"]], recipe[["volatility"]], recipe[["measure"]])) &&
    !has_regions(recipe) && !identical(recipe$remove, "mean")
  market <- again && identical(recipe$remove, "market")
  series <- returns_space(space)
  x <- if (again) space$window else series$x[, series$objects, drop = FALSE]
  list(
    x = x, leaves = name_order(colnames(x)), metric = series$metric, form = series$form,
    method = method_for(recipe, explain = FALSE), market = market,
    factors = if (again && !market) space$factors, block = block, memory = memory_budget(),
    recipe = recipe[names(recipe) %in% c("linkage", "beta", "min_points", "distance", "measure")]
  )
}

bootstrap_replicates <- function(job, seeds) core_bootstrap(job, seeds, colnames(job$x)[job$leaves])

function_replicate <- function(job, seed) {
  x <- job$x[core_draw_days(nrow(job$x), job$block, seed), , drop = FALSE]
  drawn <- job$leaves[core_column_summary(x)$sd[job$leaves] > 0]
  space <- by_function(list(x = x, objects = drawn), job$recipe)
  fields <- fit_stored(space$x, job$recipe, space$objects)
  core_recurrence(job$original, fields[[1L]], drawn)
}

subsample_job <- function(tree, block) {
  if (!is.null(block)) abort("argument", "`block` applies only to groups of series.")
  list(x = tree[["data"]], recipe = tree$recipe, n = leaf_count(tree))
}

subsample_replicate <- function(job, seed) {
  drawn <- core_draw_subset(job$n, max(2L, round(0.8 * job$n)), seed)
  core_recurrence(job$original, fit_some(job$x, job$recipe, drawn)[[1L]], drawn)
}

# From a matrix with a column for each replicate.
recurrence <- function(jaccard) {
  count <- rowSums(!is.na(jaccard))
  count[count == 0] <- NA
  mean_and_error <- function(x) {
    mean <- rowSums(x, na.rm = TRUE) / count
    list(
      mean,
      sqrt(rowSums((x - mean)^2, na.rm = TRUE) / count / replace(count - 1, which(count == 1), NA))
    )
  }
  both <- c(mean_and_error(jaccard), mean_and_error(jaccard == 1))
  stats::setNames(both, c("jaccard", "jaccard_se", "exact", "exact_se"))
}

# For plot.hc_groups(): the overlap, indexed by group number.
stability_by_group <- function(stability, groups) {
  stability <- check_stability(stability, "stability")
  if (!identical(stability$members$group, leaf_groups(groups))) {
    abort("argument", "`stability` must be the result of `hc_stability()` for these same groups.")
  }
  stability$groups$jaccard[match(seq_along(groups$size), stability$groups$group)]
}

#' @export
print.hc_stability <- function(x, ...) {
  check_stability(x, "x")
  how <- if (is.null(x$block)) {
    "subsamples of 80% of the objects"
  } else {
    paste("bootstrap samples of dates, in blocks of mean length", format(x$block, digits = 2))
  }
  writeLines(strwrap(paste("Stability of", nrow(x$groups), "groups in", count_text(x$B), how)))
  print(round(x$groups, 3), row.names = FALSE)
  writeLines(strwrap(paste(
    "jaccard is the mean best overlap, and exact the share of replicates with the very same group.",
    "This is neither a p-value nor evidence that a group will persist."
  )))
  invisible(x)
}

#' @export
summary.hc_stability <- function(object, ...) {
  check_stability(object, "object")
  verdict <- cut(object$groups$jaccard, c(-Inf, 0.5, 0.75, Inf), c("dissolves", "loose", "stable"))
  data.frame(object$groups, verdict = verdict)
}

#' @export
as.data.frame.hc_stability <- function(x, ...) check_stability(x, "x")$groups

#' @export
plot.hc_stability <- function(x, main = "Stability of the groups", ...) {
  check_stability(x, "x")
  groups <- x$groups[order(x$groups$jaccard), ]
  at <- plot_rows(
    paste0(groups$group, " (n = ", count_text(groups$size), ")"),
    "Mean Jaccard overlap, with two standard errors", main, ...
  )
  graphics::abline(v = c(0.5, 0.75), lty = 2, col = "grey50")
  graphics::segments(
    groups$jaccard - 2 * groups$jaccard_se, at, groups$jaccard + 2 * groups$jaccard_se, at,
    col = "#0072B2"
  )
  graphics::points(groups$jaccard, at, pch = 19, col = "#0072B2")
  invisible(x)
}

# Opens a chart with a labelled row for each item, on a scale from 0 to 1, and returns their places.
plot_rows <- function(labels, xlab, main, ..., from = 0, frame = parent.frame()) {
  old <- graphics::par(mar = c(4, 2 + 0.42 * max(nchar(labels)), 3, 1))
  do.call(on.exit, list(bquote(graphics::par(.(old))), add = TRUE), envir = frame)
  at <- seq_along(labels)
  plot(
    NA,
    xlim = c(from, 1), ylim = range(at) + c(-0.5, 0.5), xlab = xlab, ylab = "", main = main,
    yaxt = "n", bty = "n", ...
  )
  graphics::abline(h = at, col = "grey90")
  graphics::axis(2, at, labels, las = 1, tick = FALSE, cex.axis = 0.8, gap.axis = 0)
  at
}
