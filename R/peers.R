#' The nearest peers of one object, or of all
#'
#' @param groups An `hc_groups` object; or a roll with trees, for its last fit.
#' @param id The labels of some objects, or their positions. Where labels are numbers, a number is a
#'   label. By default, all objects.
#' @param n The most peers to return for each.
#' @param data The rows or the `dist` behind a tree that does not carry them. It is tested against
#'   the tree, so it must be scaled or transformed as it was for the fit.
#' @param within Whether peers must be of the object's own group.
#' @return A data frame with a row for each peer, nearest first: its `id`, its `group`, and the
#'   `distance` that [hc_spec()] states. Unless `id` is one object, a first column `of` says whose
#'   peer it is. Series also get the `correlation` that the fit used, or else Pearson's. An object
#'   without a group has no peers, and is nobody's.
#' @export
#' @examples
#' groups <- hc_cut(hc_tree(USArrests, scale = "sd"), k = 4)
#' hc_peers(groups, "Texas", n = 3)
#' head(hc_peers(groups, n = 2, within = FALSE))
hc_peers <- function(groups, id = NULL, n = 10, data = NULL, within = TRUE) {
  check_given(groups)
  groups <- groups_or_last_fit(groups, "groups")
  cluster <- unname(groups$cluster)
  labels <- names(groups$cluster)
  n <- check_count(if (identical(n, Inf)) length(cluster) else n, "n")
  side <- if (check_flag(within, "within")) cluster else 0L * cluster
  askers <- if (is.null(id)) {
    seq_along(cluster)
  } else {
    unique(vapply(seq_along(id), function(i) find_object(id[i], labels, length(cluster)), 0L))
  }
  askers <- askers[!is.na(cluster[askers])]
  sides <- unique(side[askers])
  candidates <- which(side %in% sides)
  space <- space_of(groups$tree, data)
  series <- returns_space(space)
  if (!is.null(space[["measure"]])) space <- with_assigned(space)
  objects <- objects_in(space, groups$tree, candidates)
  by_side <- function(x) unname(split(objects[x], factor(side[x], sides)))
  found <- core_peers(space, by_side(askers), by_side(candidates), n, space$labels)
  of <- match(found$of, objects)
  peer <- match(found$peer, objects)
  name <- function(x) if (is.null(labels)) x else labels[x]
  result <- list(of = name(of), id = name(peer), group = cluster[peer], distance = found$distance)
  if (is_series(groups$tree)) {
    result$correlation <- peer_correlations(groups$tree$recipe, series, found)
  }
  if (length(id) == 1L) result$of <- NULL
  list2DF(lapply(result, `[`, order(match(of, askers))))
}

# The place in a space of each object of the groups. Those that are `needed` must have one.
objects_in <- function(space, tree, needed) {
  if (!is_series(tree)) {
    return(space$objects)
  }
  status <- tree$recipe$status
  objects <- c(space$objects, space$assigned)[
    match(seq_along(status), c(which(status == "fitted"), which(status == "assigned")))
  ]
  lacking <- intersect(which(is.na(objects)), needed)
  if (length(lacking)) {
    abort(
      "labels", "`data` lacks ", name_items(lacking, names(status), "series", "series"),
      ". Pass the distances of all series."
    )
  }
  objects
}

# Other distances that were given as `data` tell nothing of correlations.
peer_correlations <- function(recipe, series, found) {
  if (has_correlations(recipe)) {
    1 - if (has_chords(recipe)) found$distance^2 / 2 else found$distance
  } else if (series$stored) {
    rep(NA_real_, length(found$of))
  } else {
    1 - core_pair_distances(as_correlations(series), found$of, found$peer, series$labels)
  }
}

find_object <- function(id, labels, count) {
  numbered <- is_number(id) && length(labels) && all(is_numeral(as_text(utils::head(labels, 100L))))
  if (is.factor(id) || is_time(id) || numbered) id <- as_labels(id)
  if (!is_string(id)) {
    return(check_count(id, "id", most = count))
  }
  found <- which(labels == labels[match_labels(id, labels)])
  if (length(found) != 1L) {
    abort(
      "labels", "`id` must be the label of one object, but ", quoted(id), " fits ", length(found),
      "."
    )
  }
  found
}
