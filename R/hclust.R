#' Hierarchical clustering of distances
#'
#' A faster replacement for [stats::hclust()]. `merge`, `order` and `labels` are identical to its
#' result on x86-64, ties included, and heights agree to a relative 1e-12. There is no limit of
#' 65,536 objects. To cluster data without holding all its distances, use [hc_tree()].
#'
#' @section Differences from stats:
#' * Heights never decrease, except under centroid and median linkage. In stats, rounding can make
#'   them dip, and `cutree(h =)` then fails.
#' * Very large, very small and infinite distances give the right tree. Ward, centroid and median
#'   linkage are undefined after a merge at an infinite height, which is an error.
#' * `members` that are not positive, and a `dist` of the wrong length, are errors.
#' * Ward linkage gives a warning if no points could have the distances, as judged on a sample.
#' * The answer is the same on every processor. On arm64, stats fuses products with sums and so
#'   rounds otherwise; its ties can then fall elsewhere.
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
  if (missing(d)) abort_missing("d")
  if (is.atomic(method) && identical(as.vector(method), "ward")) {
    inform("ward", "The \"ward\" method is read as \"ward.D\"; see also \"ward.D2\".")
    method <- "ward.D"
  }
  method <- match_choice(method, linkage_names, "method")
  d <- check_dist(d, "d")
  labels <- attr(d, "Labels")
  if (!is.null(members)) members <- check_weights(members, attr(d, "Size"), labels, "members")
  if (startsWith(method, "ward")) warn_unless_euclidean(d, method)
  fields <- core_fit_distances(d, match(method, linkage_names), members, TRUE, labels)
  new_hclust(fields, labels, method, match.call(hclust, sys.call()), attr(d, "method"))
}
