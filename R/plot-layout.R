# What plot.hc_groups() draws: a small tree whose tips are leaves or whole subtrees.

# Returns, for the tips from left to right: `leaves` (a list), `group` and `height`; and for the
# merges above them: `merge` (in terms of tips and these merges), `level` and `merge_group`.
shown_tree <- function(groups, collapse, zoom) {
  tree <- groups$tree
  group <- leaf_groups(groups)
  made <- steps_made(tree, groups$rule)
  cut <- core_cut(tree$merge, made)
  step_group <- group[match(cut$step, cut$leaf)]
  leaves <- tree$order
  steps <- seq_along(made)
  if (!is.null(zoom)) {
    leaves <- leaves[which(group[leaves] == zoom)]
    steps <- which(step_group == zoom)
  }
  if (is.null(collapse)) collapse <- length(leaves) > if (is.null(zoom)) 60L else 150L
  # The steps that are hidden inside a wedge.
  hidden <- collapse & made
  if (collapse && !is.null(zoom)) hidden[utils::tail(steps, 19L)] <- FALSE
  units <- core_cut(tree$merge, hidden)
  steps <- steps[!hidden[steps]]
  tips <- unique(units$leaf[leaves])
  tip_of_leaf <- match(units$leaf[leaves], tips)
  height <- numeric(length(tips))
  tip_of_step <- match(units$step, tips)
  inside <- which(!is.na(tip_of_step))
  # The last step in a subtree is its top.
  height[tip_of_step[inside]] <- tree$height[inside]
  child <- tree$merge[steps, , drop = FALSE]
  merge <- child
  merge[child < 0L] <- -match(units$leaf[-child[child < 0L]], tips)
  later <- child[child > 0L]
  merge[child > 0L] <- ifelse(hidden[later], -tip_of_step[later], match(later, steps))
  by_tip <- split(
    leaves, structure(tip_of_leaf, levels = as.character(seq_along(tips)), class = "factor")
  )
  list(
    leaves = unname(by_tip), group = group[leaves[!duplicated(tip_of_leaf)]], height = height,
    merge = merge, level = tree$height[steps], merge_group = step_group[steps], collapsed = collapse
  )
}

# Adds the `width` and `x` of each tip, and the x and y of each merge's two children.
place_tips <- function(shown) {
  # Wedges hint at size, yet leave the smallest room for its label.
  sizes <- lengths(shown$leaves)
  shown$width <- if (shown$collapsed) 1 + 1.5 * sqrt(sizes / max(sizes)) else rep(1, length(sizes))
  shown$x <- cumsum(shown$width) - shown$width / 2
  tips <- length(sizes)
  node <- ifelse(shown$merge < 0L, -shown$merge, shown$merge + tips)
  x <- c(shown$x, numeric(nrow(node)))
  for (step in seq_len(nrow(node))) x[tips + step] <- (x[node[step, 1L]] + x[node[step, 2L]]) / 2
  shown$child_x <- matrix(x[node], ncol = 2L)
  shown$child_y <- matrix(c(shown$height, shown$level)[node], ncol = 2L)
  shown$child_group <- matrix(c(shown$group, shown$merge_group)[node], ncol = 2L)
  shown
}

# Distinct colours. Up to 12 are from the colour-blind-safe sets of Okabe and Ito and of Paul Tol;
# beyond that the same hues return, the dark ones lighter and the light ones darker.
distinct_colours <- function(n) {
  safe <- c(
    "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#332288", "#999933",
    "#882255", "#44AA99", "#DDCC77", "#661100"
  )
  if (n == 0L) {
    return(character())
  }
  turn <- (seq_len(n) - 1L) %/% length(safe)
  change <- rep(0.45 * turn / max(1L, turn), each = 3L)
  channels <- grDevices::col2rgb(rep_len(safe, n))
  towards <- rep(255 * (colMeans(channels) < 100), each = 3L)
  grDevices::rgb(t((1 - change) * channels + change * towards), maxColorValue = 255)
}

# Long labels often differ only at their ends, so it is the middle that goes.
shorten <- function(text, most) {
  text <- encodeString(text)
  size <- nchar(text)
  tail <- most %/% 4L
  ifelse(
    size > most,
    paste0(substr(text, 1L, most - tail - 2L), "..", substring(text, size - tail + 1L)), text
  )
}

# A factor by leaf. Rare levels are lumped, and numbers are binned, so that the legend stays
# legible.
annotation_by_leaf <- function(annotate, groups) {
  tree <- groups$tree
  objects <- tree_objects(tree, all = TRUE)
  annotate <- read_values(annotate, objects, "annotate")
  values <- unname(annotate[join_objects(objects, vector_objects(annotate, "`annotate`"))])
  if (is_series(tree)) values <- values[tree$recipe$status == "fitted"]
  if (is.numeric(values) && length(unique(values)) > 12L) {
    breaks <- unique(stats::quantile(values, 0:5 / 5, na.rm = TRUE, names = FALSE))
    if (length(breaks) > 2L) {
      values <- cut(values, breaks, include.lowest = TRUE, ordered_result = TRUE)
    }
  }
  values <- factor(values)
  if (nlevels(values) > 12L) {
    rare <- order(tabulate(values), decreasing = TRUE)[-(1:11)]
    levels(values)[rare] <- "(other)"
  }
  values
}
