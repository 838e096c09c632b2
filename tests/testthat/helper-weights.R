# Portfolio weights in plain R, from their definitions. A hierarchy is nested pairs of names, and
# `s` a covariance matrix.

branches <- function(tree, node = nrow(tree$merge)) {
  if (node < 0) tree$labels[-node] else lapply(tree$merge[node, ], branches, tree = tree)
}

halves <- function(x) {
  first <- seq_len(length(x) %/% 2)
  if (length(x) == 1) x[[1]] else list(halves(x[first]), halves(x[-first]))
}

inverse_variance <- function(s, names) {
  stats::setNames(proportions(1 / s[cbind(names, names)]), names)
}

risk_of <- function(names, s) {
  weights <- inverse_variance(s, names)
  c(weights %*% s[names, names] %*% weights)
}

share_down <- function(node, s, risk, is_tip) {
  if (is_tip(node)) {
    return(inverse_variance(s, unlist(node)))
  }
  share <- 1 - proportions(vapply(node, function(side) risk(unlist(side), s), 0))
  unlist(lapply(1:2, function(i) share[i] * share_down(node[[i]], s, risk, is_tip)))
}

plain_weights <- function(groups, method, s, split = "tree") {
  group <- groups$cluster
  node <- branches(groups$tree)
  leaves <- unlist(node)
  members <- unname(split(leaves, factor(group[leaves], unique(group[leaves]))))
  if (split == "halves") node <- halves(if (method == "hrp") leaves else members)
  weights <- if (method == "hrp") {
    share_down(node, s, risk_of, is.character)
  } else if (method == "herc") {
    summed <- function(names, s) sum(vapply(split(names, group[names]), risk_of, 0, s))
    share_down(node, s, summed, function(node) length(unique(group[unlist(node)])) == 1)
  } else {
    within <- vapply(members, FUN.VALUE = s[, 1], function(names) {
      replace(0 * s[, 1], names, proportions(rowSums(solve(s[names, names]))))
    })
    drop(within %*% proportions(rowSums(solve(t(within) %*% s %*% within))))
  }
  weights[names(group)]
}
