#' Cut a tree into groups
#'
#' Cuts any `hclust` in linear time. By default the groups are those of [stats::cutree()].
#'
#' @section Ties and inversions:
#' If the last merge made and the first one left out have the same height, to ten digits, then no
#' height gives `k` groups, and which objects end up together is an accident of their order. `ties`
#' says what to do about that.
#'
#' Under centroid and median linkage a merge can be lower than one inside it. A cut at `h` keeps a
#' subtree when its highest merge is at most `h`.
#'
#' @section Series:
#' For a tree from [hc_series()], `cluster` covers every series. One that was too short to fit joins
#' a group by the rule of [predict.hc_groups()], and one that was excluded is `NA`.
#'
#' @param tree An `hclust` object.
#' @param k,h The number of groups, or the height of the cut. Give exactly one. A merge at exactly
#'   `h` is made.
#' @param ties What to do when `k` falls inside tied heights. `"first"` gives exactly `k` groups,
#'   with a warning. `"merge"` makes all the tied merges and `"split"` none. `"error"` stops.
#' @param min_size The members of smaller groups get the group `NA`.
#' @param number `"data"` numbers the groups by their first member, as `cutree()` does. `"plot"`
#'   numbers them from left to right in the dendrogram.
#' @param match An earlier `hc_groups`. Its numbers are carried over so that as many objects as
#'   possible, matched by label, keep theirs. A new group gets a number not used before.
#' @return An `hc_groups` object, a list with:
#'   * `cluster`: the group of each object, named by label.
#'   * `size`: `size[g]` is the number of objects in group `g`.
#'   * `k`: the number of groups.
#'   * `h_range`: a cut from the first height up to, but not at, the second gives these groups. The
#'     two are equal inside a tie, and `NA` inside an inversion.
#'   * `tree`: the tree.
#' @seealso [summary()][summary.hc_groups], [plot()][plot.hc_groups],
#'   [predict()][predict.hc_groups] and [hc_choose_k()].
#' @export
#' @examples
#' tree <- hc_tree(USArrests, scale = "sd")
#' groups <- hc_cut(tree, k = 4)
#' groups
#' head(as.data.frame(groups))
#'
#' # One more group, with the other numbers kept.
#' table(before = groups$cluster, after = hc_cut(tree, k = 5, match = groups)$cluster)
hc_cut <- function(tree, k = NULL, h = NULL, ties = "first", min_size = 1, number = "data",
                   match = NULL) {
  # The checks below would take longer than cutting a hundred leaves.
  groups <- if (nargs() == 2L) core_plain_cut(tree, k, format_version)
  if (!is.null(groups)) {
    return(groups)
  }
  tree <- check_tree(tree)
  if (is.null(k) == is.null(h)) abort("argument", "Give exactly one of `k` and `h`.")
  if (!missing(ties)) ties <- match_choice(ties, c("first", "merge", "split", "error"), "ties")
  if (!missing(number)) number <- match_choice(number, c("data", "plot"), "number")
  # core_plain_cut() builds the same list.
  rule <- list(k = k, h = h, min_size = check_count(min_size, "min_size"))
  if (is.null(h)) {
    n <- leaf_count(tree)
    rule$steps <- steps_for(tree$height, n - check_count(k, "k", most = n), ties)
  } else if (!is_number(h)) {
    abort("argument", "`h` must be one number, not ", describe(h), ".")
  }
  groups <- cut_by(tree, rule, number)
  if (is.null(match)) groups else carry_numbers(groups, check_groups(match, "match"))
}

# The number of merges to make, after settling any tie at `steps`.
steps_for <- function(height, steps, ties) {
  around <- core_tie_around(height, steps)
  none <- around[1L]
  all <- around[2L]
  if (all == steps) {
    return(steps)
  }
  n <- length(height) + 1L
  text <- paste0(
    "k = ", n - steps, " falls inside ", count_text(all - none), " merges tied at height ",
    format(height[steps]),
    ", so the groups depend on the order of the data. The nearest clean cuts are k = ",
    n - all, " (`ties = \"merge\"`) and k = ", n - none, " (`ties = \"split\"`)."
  )
  if (ties == "error") abort("ties", text)
  if (ties == "first") warn("ties", text)
  switch(ties,
    first = steps,
    merge = all,
    split = none
  )
}

cut_by <- function(tree, rule, number = "data", space = space_of(tree)) {
  labels <- .subset2(tree, "labels")
  labels <- if (length(labels)) as.character(labels)
  groups <- core_groups(tree, labels, rule, number == "plot", format_version)
  if (is_series(tree)) add_unfitted(groups, space) else groups
}

set_cluster <- function(groups, cluster) {
  groups$cluster <- cluster
  groups$size <- tabulate(cluster, max(0L, cluster, na.rm = TRUE))
  groups
}

# The group of each leaf. Groups of series also hold series that are not leaves.
leaf_groups <- function(groups) {
  cluster <- groups$cluster
  unname(
    if (length(cluster) > leaf_count(groups$tree)) {
      cluster[groups$tree$recipe$status == "fitted"]
    } else {
      cluster
    }
  )
}

group_numbers <- function(groups) which(groups$size > 0L)

carry_numbers <- function(groups, earlier) {
  shared <- join_labels(groups$cluster, earlier$cluster, "the tree", "`match`")
  numbers <- best_numbers(groups$cluster[shared$a], earlier$cluster[shared$b], length(groups$size))
  fresh <- which(is.na(numbers))
  numbers[fresh] <- earlier$last_number + seq_along(fresh)
  groups$last_number <- earlier$last_number + length(fresh)
  set_cluster(groups, stats::setNames(numbers[groups$cluster], names(groups$cluster)))
}

# For each of the groups 1 to k in `now`, the value of `before` that it takes over in a one-to-one
# matching with the most members in common; NA if it has none in common with its match.
best_numbers <- function(now, before, k) {
  old <- sort(unique(before))
  as.integer(old)[core_match_groups(as.integer(now), match(before, old), k)]
}

# The positions `a` and `b` of the objects that two vectors share: by name, or by position if
# neither has names.
join_labels <- function(a, b, a_text, b_text) {
  if (is.null(names(a)) != is.null(names(b)) || (is.null(names(a)) && length(a) != length(b))) {
    abort(
      "labels", "Objects of ", a_text, " and ", b_text, " cannot be matched: both need labels, or ",
      "else neither, and the same number of objects. Name a vector with `setNames()`."
    )
  }
  if (identical(names(a), names(b))) {
    return(list(a = seq_along(a), b = seq_along(b)))
  }
  check_unique(names(a), a_text)
  check_unique(names(b), b_text)
  in_a <- match(names(b), names(a))
  if (all(is.na(in_a))) abort("labels", "No label of ", a_text, " is in ", b_text, ".")
  list(a = in_a[!is.na(in_a)], b = which(!is.na(in_a)))
}
