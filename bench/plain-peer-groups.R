# What a user would write in plain R for the work of section M.

ward_tree <- function(r) stats::hclust(sqrt(2 * as.dist(1 - r)), "ward.D2")

# One fit, with four rounds of refinement. It does not carry groups over from the last.
plain_peer_groups <- function(end, prices) {
  x <- diff(log(prices[end - 756:0, ]))
  x <- x - rowMeans(x)
  fade <- function(x) c(stats::filter(x, 0.5^(1 / 23), "recursive"))
  x <- x / sqrt(apply(x^2, 2, fade) / fade(rep(1, 756)))
  r <- stats::cov.wt(x, 0.5^(755:0 / 252), cor = TRUE)$cor
  tree <- ward_tree(r)
  group <- cutree(tree, 20)
  for (round in 1:4) {
    sums <- rowsum(r, group)
    own <- outer(sort(unique(group)), group, "==")
    squares <- rowSums(sums * own) - own * (2 * sums - 1)
    group <- max.col(t((sums - own) / sqrt(pmax(squares, 1e-9))))
  }
  list(tree = tree, group = group)
}

plain_weekly_tree <- function(prices, region) {
  weeks <- format(as.Date(rownames(prices)), "%G-%V")
  x <- diff(log(prices[!duplicated(weeks, fromLast = TRUE), ]))
  for (own in split(seq_along(region), region)) {
    x[, own] <- stats::lm.fit(cbind(1, rowMeans(x[, own])), x[, own])$residuals
  }
  ward_tree(cor(x, method = "spearman"))
}

plain_join <- function(fits, long) {
  starts <- sort(unique(fits$effective_from))
  in_effect <- as.integer(c(NA, starts))[findInterval(long$date, starts) + 1]
  keys <- paste(as.integer(fits$effective_from), fits$id)
  replace(fits$group[match(paste(in_effect, long$id), keys)], is.na(in_effect), NA)
}
