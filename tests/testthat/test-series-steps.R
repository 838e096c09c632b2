returns <- withr::with_seed(1, planted_returns(160, strength = 0.8))
prices <- prices_from(returns)
days <- as.Date(rownames(returns))
by_age <- function(n, halflife) 0.5^((n - seq_len(n)) / halflife)
pairwise <- function(x) cor(x, use = "pairwise.complete.obs")

test_that("hc_cor() gives the fit's correlations, in the order of its labels", {
  x <- returns[, 20:1]
  x[1:100, 3] <- x[c(5, 90), 8] <- NA
  for (linkage in c("ward.D2", "average")) {
    tree <- quietly(hc_series(x, linkage))
    expected <- cor(x[, -3], method = "spearman", use = "pairwise.complete.obs")
    expect_equal(hc_cor(tree), expected)
    expect_identical(rownames(hc_cor(hc_cut(tree, 3))), tree$labels)
    expect_equal(hc_cor(quietly(hc_series(x, linkage, keep_data = FALSE)), x), expected)
    expect_equal(hc_cor(quietly(hc_series(x, linkage, "mantegna"))), pairwise(x[, -3]))
    expect_equal(hc_cor(hc_tree(cor(returns), linkage, input = "cor")), cor(returns))
    expect_equal(hc_cor(hc_tree(t(returns), linkage, "pearson")), cor(returns))
  }
  expect_same_bits_everywhere(function() hc_cor(tree))
})

test_that("a half-life gives the weighted correlations of cov.wt()", {
  weights <- by_age(160, 30)
  weighted <- function(x) stats::cov.wt(x, weights, cor = TRUE)$cor
  fit <- function(...) hc_series(returns, halflife = 30, ...)
  expect_equal(hc_cor(fit(distance = "pearson")), weighted(returns))
  expect_equal(hc_cor(fit()), weighted(apply(returns, 2, rank)))
  residuals <- stats::residuals(stats::lm(returns ~ rowMeans(returns), weights = weights))
  expect_equal(hc_cor(fit(distance = "pearson", remove = "market")), weighted(residuals))
  chords <- sqrt(2 * as.dist(1 - weighted(returns)))
  expect_equal(fit("average", "mantegna")$height, stats_tree(chords, "average")$height)
  expect_equal(fit("ward.D2", "pearson")$height, stats_tree(chords, "ward.D2")$height)
  expect_equal(
    fit("average", "euclidean")$height,
    stats_tree(stats::dist(t(returns * sqrt(weights / mean(weights)))), "average")$height
  )
})

test_that("the mean is subtracted, and then each value divided by the volatility so far", {
  x <- replace(returns, c(1:9, 500), NA)
  relative <- x - rowMeans(x, na.rm = TRUE)
  scaled <- apply(relative, 2, function(r) {
    seen <- r[!is.na(r)]
    replace(r, !is.na(r), seen / sqrt(vapply(seq_along(seen), function(t) {
      stats::weighted.mean(seen[1:t]^2, by_age(t, 8))
    }, 0)))
  })
  fit <- function(...) hc_series(x, distance = "pearson", remove = "mean", ...)
  expect_equal(hc_cor(fit()), pairwise(relative))
  expect_equal(hc_cor(fit(volatility = 8)), pairwise(scaled))
  for (unit in c(1e-170, 1e170)) {
    rescaled <- hc_series(x * unit, distance = "pearson", remove = "mean", volatility = 8)
    expect_equal(hc_cor(rescaled), pairwise(scaled))
  }
  expect_same_bits_everywhere(function() hc_cor(fit(volatility = 8, halflife = 50)))
})

test_that("each region's own mean is regressed out, so that industries show across regions", {
  region <- stats::setNames(rep(c("US", "Asia"), 10), colnames(returns))
  x <- returns + withr::with_seed(2, matrix(rnorm(320, sd = 0.03), 160))[, rep(1:2, 10)]
  expected <- x
  for (own in split(1:20, region)) {
    expected[, own] <- stats::residuals(stats::lm(x[, own] ~ rowMeans(x[, own])))
  }
  tree <- hc_series(x, distance = "pearson", remove = region)
  expect_equal(hc_cor(tree), cor(expected))
  expect_identical(hc_compare(hc_cut(hc_series(x), 2), region)$ari, 1)
  expect_identical(unname(hc_cut(tree, 4)$cluster), rep(1:4, each = 5))
  typed <- replace(region, 3:4, c("us ", "ASIA"))
  codes <- 10 + 5 * (region == "US")
  for (same in list(rev(region), factor(region), typed, codes, data.frame(region, names(region)))) {
    expect_identical(hc_series(x, distance = "pearson", remove = same)$height, tree$height)
  }
  without <- hc_cut(hc_series(x[, -7], distance = "pearson", remove = region), 4)
  expect_identical(predict(without, x[, 7, drop = FALSE]), c(S07 = 2L))
  pair <- function(remove) hc_cor(hc_series(x, remove = remove))[1, 2]
  expect_equal(pair(replace(region, 1:2, "Japan")), pair("market"))
})

test_that("a period takes each series' last price in it", {
  x <- prices
  x[withr::with_seed(3, sample(length(x), 300))] <- NA
  for (period in c("week", "month")) {
    for (last in c(160, 153)) {
      key <- format(days[1:last], if (period == "week") "%G-%V" else "%Y-%m")
      sampled <- apply(x[1:last, ], 2, tapply, key, function(p) rev(stats::na.omit(p))[1])
      tree <- hc_series(x, transform = "log_return", period = period, end = days[last])
      expect_equal(hc_cor(tree), cor(diff(log(sampled)), method = "spearman"))
    }
  }
  x[140:160, 4] <- NA
  tree <- quietly(hc_series(x, transform = "return", period = "week"))
  expect_identical(tree$recipe$status[[4]], "ended")
})

test_that("factors go with whole periods, and never with an unfinished one", {
  fridays <- seq(5, 160, 5)
  factors <- withr::with_seed(4, matrix(rnorm(32), dimnames = list(format(days[fridays]), "F")))
  fit <- function(x, ...) hc_series(x, transform = "return", remove = factors, ...)$height
  expect_identical(fit(prices, period = "week"), fit(prices[fridays, ]))
  expect_identical(fit(prices, period = "week", end = days[158]), fit(prices[fridays[-32], ]))
})

test_that("a function as the distance gives what the built-in distance gives", {
  x <- returns[, 20:1]
  x[1:90, 3] <- x[1:40, 6] <- NA
  for (linkage in c("ward.D2", "average", "centroid", "single", "flexible")) {
    fit <- function(distance) hc_cut(quietly(hc_series(x, linkage, distance)), 4)
    expected <- fit("pearson")
    shuffled <- function(x) cov(x)[rev(colnames(x)), rev(colnames(x))]
    for (measure in list(cor, shuffled, function(x) dist(t(x), "pearson"))) {
      groups <- fit(measure)
      expect_equal(groups$tree[1:4], expected$tree[1:4])
      expect_identical(groups$cluster, expected$cluster)
    }
    expect_equal(hc_cor(groups), hc_cor(expected))
    expect_equal(summary(groups), summary(expected))
    expect_equal(hc_peers(groups, "S16"), hc_peers(expected, "S16"))
    expect_equal(
      predict(groups, x[, 1:2], type = "detail"), predict(expected, x[, 1:2], type = "detail")
    )
  }
  stability <- function(groups) withr::with_seed(1, hc_stability(groups, 5))
  expect_equal(stability(groups), stability(expected))
  expect_equal(hc_sensitivity(groups, window = 80), hc_sensitivity(expected, window = 80))
  expect_identical(hc_sensitivity(expected, distance = cor, shift = NULL)$variants$ari, 1)
})

test_that("rolls and predictions follow the function, and not the returns' own correlation", {
  x <- returns * rep(c(1, -1), each = 160)
  unsigned <- function(x) abs(cor(x))
  planted <- rep(1:4, each = 5)
  groups <- hc_cut(hc_series(x[, -2], "average", unsigned), 4)
  expect_identical(predict(groups, x[, 2, drop = FALSE]), c(S02 = 1L))
  x[1:60, 12] <- NA
  for (refine in c(FALSE, TRUE)) {
    roll <- hc_roll(x, 4, 150, 10, margin = 0.01, distance = unsigned, refine = refine)
    expect_identical(unname(roll$group[2, ]), planted)
  }
  ranked <- function(x) dist(t(x), "spearman")
  expect_identical(hc_roll(returns, 4, 60, distance = ranked)$group, hc_roll(returns, 4, 60)$group)
  mantegna <- hc_series(returns, "single", function(x) dist(t(x), "mantegna"))
  expect_equal(hc_cor(mantegna), cor(returns))
  manhattan <- hc_series(returns, "average", function(x) stats::dist(t(x), "manhattan"))
  expect_equal(manhattan$height, hc_series(returns, "average", "manhattan")$height)
  expect_identical(hc_spec(manhattan)$value[5], "from a function")
})

test_that("peers of all are those of each, within groups or across them", {
  x <- replace(returns, cbind(c(1:90, 20:160), rep(c(3, 9), c(90, 141))), NA)
  groups <- hc_cut(quietly(hc_series(x)), 4)
  r <- cor(x[, -9], method = "spearman", use = "pairwise.complete.obs")
  for (within in c(TRUE, FALSE)) {
    all <- hc_peers(groups, n = 6, within = within)
    expect_named(all, c("of", "id", "group", "distance", "correlation"))
    expect_identical(unique(all$of), colnames(r))
    for (id in colnames(r)) {
      others <- setdiff(colnames(r), id)
      if (within) others <- others[groups$cluster[others] == groups$cluster[id]]
      nearest <- utils::head(sort(r[id, others], decreasing = TRUE), 6)
      one <- hc_peers(groups, id, 6, within = within)
      expect_equal(stats::setNames(one$correlation, one$id), nearest)
      expect_equal(all[all$of == id, -1], one, ignore_attr = "row.names")
    }
  }
  expect_identical(hc_peers(groups, c("S11", "s02"), 1)$of, c("S11", "S02"))
  expect_identical(nrow(hc_peers(groups, "S09", within = FALSE)), 0L)
  far <- hc_peers(hc_cut(hc_series(returns, distance = "euclidean"), 4), n = 1)
  expect_equal(far$correlation, cor(returns)[cbind(far$of, far$id)])
  rows <- hc_peers(hc_cut(hc_tree(c(1, 2, 3, 9)), 2), n = 1, within = FALSE)
  expect_equal(rows, data.frame(
    of = 1:4, id = c(2L, 1L, 2L, 3L), group = 1L, distance = c(1, 1, 1, 6)
  ))
})
