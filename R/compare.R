#' Compare two clusterings
#'
#' Objects are matched by label. Only if neither side has labels are they matched by position.
#'
#' @param a,b Each an `hc_groups`, a vector of groups (named, of any type) or an `hclust`. With a
#'   tree, the other may also be a `dist`. A tree that is compared with groups is cut into as many.
#' @param k With two trees: a number of groups to cut both into, so that these are compared too.
#' @return An `hc_comparison`, a list with:
#'   * `n`: the number of objects compared.
#'   * `ari`: the adjusted Rand index, which is 1 for the same groups and about 0 by chance.
#'   * `table`: the counts of objects by their group in `a` and in `b`.
#'   * `movers`: a data frame (`id`, `from`, `to`) of the objects that change group, once the groups
#'     have been paired to keep as many as possible. It and `table` are `NULL` above 2,000 groups.
#'   * `entrants`, `leavers`: the objects that are only in `b`, and only in `a`. An object with the
#'     group `NA` counts as absent.
#'   * `cophenetic`: for two trees, or a tree and a `dist`, the correlation of their distances. It
#'     needs no matrix, but reads all pairs, so its time is quadratic.
#' @export
#' @examples
#' ward <- hc_tree(USArrests, scale = "sd")
#' average <- hc_tree(USArrests, "average", scale = "sd")
#' hc_compare(ward, average, k = 4)
#' hc_compare(hc_cut(ward, k = 4), setNames(state.region, state.name))
hc_compare <- function(a, b, k = NULL) {
  sides <- list(comparable(a, "a"), comparable(b, "b"))
  kinds <- vapply(sides, `[[`, "", "kind")
  if ("dist" %in% kinds && !"tree" %in% kinds) {
    abort("argument", "A `dist` can only be compared with a tree.")
  }
  result <- list(ari = NA_real_)
  if (!"groups" %in% kinds) {
    # The core reads a `dist` in its own order, so that goes second.
    pair <- if (kinds[1L] == "dist") rev(sides) else sides
    shared <- join_labels(pair[[1L]]$objects, pair[[2L]]$objects, "`a`", "`b`")
    result$cophenetic <- core_cophenetic_correlation(pair[[1L]]$x, shared$a, pair[[2L]]$x, shared$b)
    if (is.nan(result$cophenetic)) result$cophenetic <- NA_real_
  } else if (is.null(k)) {
    groups <- sides[[match("groups", kinds)]]$objects
    k <- length(unique(groups[!is.na(groups)]))
  }
  grouped <- !is.null(k) && !"dist" %in% kinds
  objects <- lapply(sides, function(side) {
    if (grouped && side$kind == "tree") hc_cut(side$x, k)$cluster else side$objects
  })
  shared <- shared_objects(objects[[1L]], objects[[2L]])
  result <- c(list(n = length(shared$a)), result, shared[c("entrants", "leavers")])
  if (grouped) result[c("ari", "table", "movers")] <- compare_groups(shared$a, shared$b, shared$id)
  structure(result, class = "hc_comparison")
}

# `objects` has an element for each object, named by label: its group, if there are groups.
comparable <- function(x, arg) {
  if (inherits(x, "hclust")) {
    x <- check_tree(x, arg)
    list(kind = "tree", x = x, objects = stats::setNames(logical(leaf_count(x)), x$labels))
  } else if (inherits(x, "dist")) {
    x <- check_dist(x, arg)
    list(
      kind = "dist", x = x, objects = stats::setNames(logical(attr(x, "Size")), attr(x, "Labels"))
    )
  } else if (inherits(x, "hc_groups")) {
    list(kind = "groups", objects = check_groups(x, arg)$cluster)
  } else if (is.atomic(x) && length(x) && length(dim(x)) < 2L) {
    list(kind = "groups", objects = x)
  } else {
    abort(
      "argument", "`", arg, "` must be groups, a vector, a tree or a `dist`, not ", describe(x), "."
    )
  }
}

shared_objects <- function(a, b) {
  shared <- join_labels(a, b, "`a`", "`b`")
  both <- !is.na(a[shared$a]) & !is.na(b[shared$b])
  in_a <- shared$a[both]
  in_b <- shared$b[both]
  id <- function(x, places) if (is.null(names(x))) places else names(x)[places]
  only <- function(x, places) id(x, which(replace(!is.na(unname(x)), places, FALSE)))
  list(
    a = unname(a[in_a]), b = unname(b[in_b]), id = id(a, in_a), entrants = only(b, in_b),
    leavers = only(a, in_a)
  )
}

# Hubert and Arabie (1985), from whole-number codes.
adjusted_rand <- function(a, b) {
  if (length(a) < 2L) {
    return(NA_real_)
  }
  pairs <- function(codes) sum(choose(tabulate(codes), 2))
  cells <- a + (b - 1) * max(a)
  both <- pairs(if (max(cells) < 1e7) cells else match(cells, cells))
  expected <- pairs(a) * pairs(b) / choose(length(a), 2)
  most <- (pairs(a) + pairs(b)) / 2
  if (both == most) 1 else (both - expected) / (most - expected)
}

compare_groups <- function(a, b, id) {
  levels <- list(a = sort(unique(a)), b = sort(unique(b)))
  from <- match(a, levels$a)
  to <- match(b, levels$b)
  counts <- lengths(levels, use.names = FALSE)
  if (max(counts) > 2000L) {
    return(list(adjusted_rand(from, to), NULL, NULL))
  }
  cells <- tabulate(from + (to - 1L) * counts[1L], prod(counts))
  partner <- best_numbers(to, from, counts[2L])[to]
  moved <- which(is.na(partner) | partner != from)
  list(
    adjusted_rand(from, to),
    structure(cells, dim = counts, dimnames = lapply(levels, as.character), class = "table"),
    data.frame(id = id[moved], from = a[moved], to = b[moved])
  )
}

#' @export
print.hc_comparison <- function(x, ...) {
  cat(
    count_text(x$n), " objects in common; ", count_text(length(x$leavers)), " only in a, ",
    count_text(length(x$entrants)), " only in b\n",
    sep = ""
  )
  if (!is.null(x$cophenetic)) cat("Cophenetic correlation:", format(x$cophenetic, digits = 3), "\n")
  if (!is.na(x$ari)) cat("Adjusted Rand index:", format(x$ari, digits = 3), "\n")
  if (!is.null(x$movers)) cat("Objects that change group:", count_text(nrow(x$movers)), "\n")
  if (!is.null(x$table) && max(dim(x$table)) <= 15L) print(x$table, zero.print = ".")
  invisible(x)
}
