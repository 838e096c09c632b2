#' Cophenetic distances
#'
#' The height of the merge at which each pair of leaves first shares a cluster, as from
#' [stats::cophenetic()]. For their correlation with other distances, [hc_compare()] needs no
#' matrix.
#'
#' @inheritParams hc_cut
#' @return A `dist`, which takes `4 * n^2` bytes for `n` leaves.
#' @export
#' @examples
#' hc_cophenetic(hc_tree(c(a = 0, b = 2, c = 5), "average"))
hc_cophenetic <- function(tree) {
  check_given(tree)
  tree <- check_tree(tree)
  core_cophenetic(tree$merge, tree$height, list(
    Size = leaf_count(tree), Labels = tree$labels, Diag = FALSE, Upper = FALSE, call = match.call(),
    class = "dist"
  ))
}
