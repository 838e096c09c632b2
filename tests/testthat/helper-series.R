# Weekday returns with planted groups, which share a market.
planted_returns <- function(days = 200, groups = 4, each = 5, strength = 1) {
  n <- groups * each
  common <- matrix(rnorm(days * groups), days)[, rep(seq_len(groups), each = each)]
  calendar <- as.Date("2020-01-06") + seq(0, 2 * days)
  matrix(
    0.01 * (rnorm(days) + strength * common + rnorm(days * n)), days,
    dimnames = list(
      format(calendar[!format(calendar, "%u") %in% 6:7][seq_len(days)]),
      sprintf("S%02d", seq_len(n))
    )
  )
}

prices_from <- function(returns) 100 * exp(apply(returns, 2, cumsum))

quietly <- function(code) suppressMessages(code, classes = "hclustkit_message")

correlation_tree <- function(x, linkage = "ward.D2", method = "spearman") {
  d <- as.dist(1 - cor(x, method = method, use = "pairwise.complete.obs"))
  stats_tree(if (linkage %in% geometric_linkages) sqrt(2 * d) else d, linkage)
}
