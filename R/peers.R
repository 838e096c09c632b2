#' The nearest members of an object's group
#'
#' @param groups An `hc_groups` object.
#' @param id The label of an object, or its position. Where labels are numbers, a number is a label.
#' @param n The most peers to return.
#' @param data The rows or the `dist` behind a tree that does not carry them. It is tested against
#'   the tree, so it must be scaled or transformed as it was for the fit.
#' @return A data frame with the columns `id`, `group` and `distance`, nearest first. The distance
#'   is the one that [hc_spec()] states. There are no rows if the object is alone or has no group.
#' @export
#' @examples
#' groups <- hc_cut(hc_tree(USArrests, scale = "sd"), k = 4)
#' hc_peers(groups, "Texas", n = 3)
hc_peers <- function(groups, id, n = 10, data = NULL) {
  check_given(groups, id)
  groups <- check_groups(groups)
  n <- check_count(if (identical(n, Inf)) length(groups$cluster) else n, "n")
  cluster <- groups$cluster
  own <- find_object(id, names(cluster), length(cluster))
  peers <- setdiff(which(cluster == cluster[own], useNames = FALSE), own)
  space <- space_of(groups$tree, data)
  objects <- space$objects
  if (is_series(groups$tree)) {
    status <- groups$tree$recipe$status
    objects <- c(objects, space$assigned)[
      match(seq_along(status), c(which(status == "fitted"), which(status == "assigned")))
    ]
    lacking <- intersect(which(is.na(objects)), c(if (length(peers)) own, peers))
    if (length(lacking)) {
      abort(
        "labels", "`data` lacks ", name_items(lacking, names(cluster), "series", "series"),
        ". Pass the distances of all series."
      )
    }
  }
  distance <- core_pair_distances(
    space, rep(objects[own], length(peers)), objects[peers], space$labels
  )
  nearest <- utils::head(order(distance), n)
  peers <- peers[nearest]
  list2DF(list(
    id = if (is.null(names(cluster))) peers else names(cluster)[peers],
    group = unname(cluster[peers]), distance = distance[nearest]
  ))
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
