#' Hierarchical clustering of distances
#'
#' A faster replacement for [stats::hclust()]. `merge`, `order` and `labels` are identical to its
#' result, ties included, and heights agree to a relative 1e-12. There is no limit of 65,536
#' objects. To cluster data without holding all its distances, use [hc_tree()].
#'
#' @section Differences from stats:
#' * Heights never decrease, except under centroid and median linkage. In stats, rounding can make
#'   them dip, and `cutree(h =)` then fails.
#' * Very large, very small and infinite distances give the right tree. Ward, centroid and median
#'   linkage are undefined after a merge at an infinite height, which is an error.
#' * `members` that are not positive, and a `dist` of the wrong length, are errors.
#' * Ward linkage on a `dist` that names a metric other than a Euclidean one gives a warning.
#'
#' @section Cost:
#' Time is quadratic in the number of objects. At most one copy of `d` is made, and under single
#' linkage without ties, none.
#'
#' @param d A `dist` object.
#' @param method The linkage: `"single"`, `"complete"`, `"average"`, `"mcquitty"`, `"ward.D"`,
#'   `"ward.D2"`, `"centroid"` or `"median"`, or an abbreviation. `"ward"` means `"ward.D"`. As in
#'   stats, centroid and median take `d` to be *squared* Euclidean distances.
#' @param members `NULL`, or the size of the cluster that each object of `d` stands for.
#' @return An object of class `hclust`; see [stats::hclust()].
#' @seealso `vignette("hclustkit")` for what the linkages mean.
#' @export
#' @examples
#' tree <- hclust(dist(USArrests), "average")
#' plot(tree, cex = 0.6)
#' table(cutree(tree, k = 3))
hclust <- function(d, method = "complete", members = NULL) {
  linkage <- if (is.character(method) && length(method) == 1L) match(method, linkage_names) else NA
  if (is.na(linkage)) {
    if (identical(as.vector(method), "ward")) {
      inform("ward", "The \"ward\" method is read as \"ward.D\"; see also \"ward.D2\".")
      method <- "ward.D"
    }
    linkage <- match(match_choice(method, linkage_names, "method"), linkage_names)
  }
  n <- check_dist(d, "d")
  labels <- attr(d, "Labels")
  metric <- attr(d, "method")
  if (!is.null(members)) members <- check_weights(members, n, labels, "members")
  if ((linkage == 1L || linkage == 8L) && isFALSE(is_named_euclidean(d))) {
    warn(
      "geometry", "Ward linkage needs Euclidean distances, but `d` holds ", quoted(metric),
      " distances. Use average or complete linkage, or `hc_tree()` for cosine and correlation."
    )
  }
  if (!is.double(d)) d <- as.double(d)
  fields <- core_fit_distances(d, n, linkage, members, TRUE, labels)
  new_hclust(fields, labels, linkage_names[linkage], match.call(), metric)
}

new_hclust <- function(fields, labels, method, call, metric) {
  tree <- list(
    merge = fields[[1L]], height = fields[[2L]], order = fields[[3L]], labels = labels,
    method = method, call = call, dist.method = metric
  )
  class(tree) <- "hclust"
  tree
}
