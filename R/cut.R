#' Cut a tree into groups
#'
#' Cuts any `hclust` in linear time. By default the groups are those of [stats::cutree()].
#'
#' @section Ties and inversions:
#' If the last merge made and the first one left out have the same height, to ten digits, then no
#' height gives `k` groups, and which objects end up together is an accident of their order. `ties`
#' says what to do about that.
#'
#' Ties lower in the tree can decide the groups as well, as they do with survey answers. If over 1%
#' of the merges below the cut are tied, printing the groups says so, and above 2,000 objects so
#' does a message. [hc_sensitivity()] then tries other orders of the rows.
#'
#' Under centroid and median linkage a merge can be lower than one inside it. A cut at `h` keeps a
#' subtree when its highest merge is at most `h`.
#'
#' @section Series:
#' For a tree from [hc_series()], `cluster` covers every series. One that was too short to fit joins
#' a group by the rule of [predict.hc_groups()], and one that was excluded is `NA`.
#'
#' @param tree An `hclust` object.
#' @param k,h The number of groups, or the height of the cut. Give exactly one. A merge at `h`,
#'   to ten digits, is made.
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
#'
#'   Other functions refuse groups whose parts have been edited so that they no longer agree.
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
  check_given(tree)
  tree <- check_tree(tree)
  if (is.null(k) == is.null(h)) abort("argument", "Give exactly one of `k` and `h`.")
  if (!missing(ties)) ties <- match_choice(ties, c("first", "merge", "split", "error"), "ties")
  if (!missing(number)) number <- match_choice(number, c("data", "plot"), "number")
  rule <- list(k = k, h = h, min_size = check_count(min_size, "min_size"))
  if (is.null(h)) {
    n <- leaf_count(tree)
    check_enough_groups(check_count(k, "k", most = n), tree)
    rule$steps <- steps_for(tree$height, n - as.integer(k), ties)
  } else if (is_number(h)) {
    # Heights that agree to ten digits are equal, here as in a tie.
    rule$limit <- h * (1 + 1e-10 * sign(h))
  } else {
    abort("argument", "`h` must be one number, not ", describe(h), ".")
  }
  groups <- cut_by(tree, rule, number)
  # Up to that size, ties fall as in stats.
  if (leaf_count(tree) > 2000L && !is.null(tree[["recipe"]]) && ties_matter(groups)) {
    inform("ties", ties_note)
  }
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

ties_note <- paste(
  "Tied distances may have decided these groups, and another order of the rows may give others.",
  "`hc_sensitivity()` tries some."
)

# Whether over 1% of the merges inside the groups have the height of another. Under single linkage,
# the order of such merges changes no group.
ties_matter <- function(groups) {
  tree <- groups$tree
  steps <- min(leaf_count(tree) - cluster_count(groups) + 1L, leaf_count(tree) - 1L)
  groups$k > 1L && !is_series(tree) && !recipe_of(tree)$linkage %in% c("single", "density") &&
    core_count_tied(tree$height, steps) > steps / 100
}

# Whether a rule makes each merge of a tree.
steps_made <- function(tree, rule) {
  if (is.null(rule[["h"]])) {
    rep(c(TRUE, FALSE), c(rule$steps, length(tree$height) - rule$steps))
  } else {
    made <- core_steps_up_to(tree$merge, tree$height, rule$limit)
    replace(made, seq(to = length(made), length.out = parts_of(tree) - 1L), FALSE)
  }
}

# Before any are dropped for being small.
cluster_count <- function(groups) {
  rule <- groups$rule
  leaf_count(groups$tree) - if (is.null(rule[["h"]])) {
    rule$steps
  } else {
    sum(
      steps_made(groups$tree, rule)
    )
  }
}

cut_leaves <- function(tree, rule, number = "data") {
  core_groups(
    tree$merge, tree$height, steps_made(tree, rule), rule$min_size, if (number == "plot") tree$order
  )
}

cut_by <- function(tree, rule, number = "data", space = space_of(tree)) {
  groups <- cut_leaves(tree, rule, number)
  names(groups$cluster) <- tree_objects(tree)$labels
  groups <- c(
    groups, list(tree = tree, rule = rule, last_number = groups$k, version = format_version)
  )
  class(groups) <- "hc_groups"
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
  places <- join_sides(
    tree_objects(groups$tree, all = TRUE), tree_objects(earlier$tree, "`match`", TRUE)
  )
  numbers <- best_numbers(groups$cluster, earlier$cluster[places], length(groups$size))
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
