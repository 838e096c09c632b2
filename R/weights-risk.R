# The covariance of some series, as portfolio weights need it. From returns, no more of the matrix
# is worked out than is asked for. A risk has:
#
# * `x`, the matrix if `is_covariance`, and otherwise columns whose products are its entries;
# * `variances`, and correlations(one, others), in proportion;
# * within(members), the matrix of some series;
# * of_groups(weights, group), that of each group's portfolio.

read_risk <- function(cov, returns, series, tree) {
  risk <- if (is.null(cov)) {
    risk_of_returns(core_deviations(returns(series)))
  } else {
    x <- if (is.function(cov)) cov(returns(series)) else cov
    risk_of_matrix(check_covariance(x, series, tree, cov))
  }
  flat <- which(!(risk$variances > 1e-20 * max(risk$variances)) | !is.finite(risk$variances))
  if (length(flat)) {
    abort(
      "covariance", "There is no variance for ", name_items(flat, series, "series", "series"),
      ", which would take all the weight. Leave it out of the fit."
    )
  }
  risk
}

risk_of_returns <- function(x) {
  variances <- core_column_summary(x)$sd^2 * (nrow(x) - 1)
  list(
    x = x, is_covariance = FALSE, variances = variances,
    correlations = function(one, others) {
      crossprod(x[, others, drop = FALSE], x[, one]) / sqrt(variances[others])
    },
    within = function(members) {
      if (length(members) == 1L) {
        return(as.matrix(variances[members]))
      }
      own <- list(x = x[, members], metric = "cosine", by_column = TRUE)
      all <- seq_along(members)
      core_correlations(series_distances(own, all), all) * tcrossprod(sqrt(variances[members]))
    },
    of_groups = function(weights, group) {
      crossprod(vapply(split(seq_along(group), group), FUN.VALUE = x[, 1L], function(members) {
        x[, members, drop = FALSE] %*% weights[members]
      }))
    }
  )
}

risk_of_matrix <- function(x) {
  list(
    x = x, is_covariance = TRUE, variances = diag(x),
    correlations = function(one, others) x[others, one] / sqrt(diag(x)[others]),
    within = function(members) x[members, members, drop = FALSE],
    of_groups = function(weights, group) rowsum(t(rowsum(x * weights, group)) * weights, group)
  )
}

# Without names, a function's matrix is that of its columns, and a given one that of all series or
# of the leaves.
check_covariance <- function(x, series, tree, given) {
  refuse <- function(...) abort("covariance", "`cov` ", ...)
  if (length(dim(x)) == 2L) x <- unclass(as.matrix(x))
  if (!is.matrix(x) || !is.numeric(x) || nrow(x) != ncol(x)) {
    refuse("must be a square matrix, or a function that returns one, not ", describe(x), ".")
  }
  own <- list(names(tree$recipe$status), tree_objects(tree)$labels)
  unnamed <- if (is.function(given)) list(series) else own
  labels <- Find(function(labels) length(labels) == nrow(x), c(rev(dimnames(x)), unnamed))
  if (is.null(labels)) refuse("has ", nrow(x), " rows and no names. Name them after the series.")
  places <- join_once(
    new_objects(length(series), series, "the groups"), new_objects(nrow(x), labels, "`cov`"), TRUE
  )
  x <- unname(x[places, places, drop = FALSE]) + 0
  if (!core_all_finite(x)) {
    refuse(
      "has missing or infinite values. Series can lack some days: allow for that, as ",
      "`cov(x, use = \"pairwise.complete.obs\")` does."
    )
  }
  size <- tcrossprod(sqrt(abs(diag(x))))
  # Entries from different days can pass the bound by a little.
  if (any(diag(x) < 0) || any(abs(x - t(x)) > 1e-6 * size | abs(x) > 2 * size)) {
    refuse("is no covariance matrix: it must be symmetric, with the variances on its diagonal.")
  }
  x
}

# The weights of least variance that sum to 1. Any shrinkage is noted in `shrunk`.
least_variance <- function(cov, shrunk) {
  # A hedge within a group can leave it next to no variance.
  sd <- sqrt(pmax(diag(cov), 1e-12 * max(abs(cov))))
  correlation <- cov / tcrossprod(sd)
  solve_with <- function(root) {
    weights <- backsolve(root, backsolve(root, 1 / sd, transpose = TRUE)) / sd
    weights / sum(weights)
  }
  root <- tryCatch(chol(correlation), error = function(error) NULL)
  weights <- if (!is.null(root) && rcond(root, triangular = TRUE) > 1e-4) solve_with(root)
  if (!is.null(weights) && sum(abs(weights)) <= 5) {
    return(weights)
  }
  # The least share of the identity that brings the ratio of the eigenvalues down to 200.
  range <- range(eigen(correlation, symmetric = TRUE, only.values = TRUE)$values)
  excess <- max(0, range[2L] - 200 * range[1L])
  share <- excess / (excess + 199)
  shrunk$shares <- c(shrunk$shares, share[share > 0])
  solve_with(chol((1 - share) * correlation + diag(share, nrow(cov))))
}

report_shrinkage <- function(shares) {
  if (length(shares)) {
    inform(
      "shrinkage", "The covariance is singular or nearly so in ", count_text(length(shares)),
      if (length(shares) == 1L) " block" else " blocks", ", whose correlations were shrunk ",
      "towards 0 by up to ", format(100 * max(shares), digits = 2), "%. To avoid that, use a ",
      "longer `window` or more groups, drop duplicate series, or pass your own `cov`."
    )
  }
}
