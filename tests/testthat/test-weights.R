returns <- withr::with_seed(1, planted_returns(150, 5, 4) * rep(exp(rnorm(20) / 3), each = 150))
groups <- hc_cut(hc_series(returns), 4)

test_that("four series get the weights worked out by hand", {
  pairs <- hc_cut(hc_series(returns[, c(1, 2, 5, 6)]), 2)
  s <- rbind(c(1, 1, 0, 0), c(1, 4, 0, 0), c(0, 0, 2, 1), c(0, 0, 1, 2))
  # Inverse variances give (0.8, 0.2) and (0.5, 0.5), whose variances are 1.12 and 1.5.
  parity <- c(c(0.8, 0.2) * 1.5, c(0.5, 0.5) * 1.12) / 2.62
  expect_equal(unname(hc_weights(pairs, "hrp", s)), parity)
  expect_equal(unname(hc_weights(pairs, "herc", s)), parity)
  # Least variance gives (1, 0) and (0.5, 0.5), whose variances are 1 and 1.5.
  expect_equal(unname(hc_weights(pairs, "nco", s)), c(0.6, 0, 0.2, 0.2))
  expect_equal(unname(hc_weights(pairs$tree, cov = diag(1 / 1:4))), 1:4 / 10)
})

test_that("weights are those of the definitions, from returns or from a matrix", {
  expect_for_seeds(1:25, function(seed) {
    x <- returns[, sample(20, pick(2:20))]
    prices <- 100 * apply(1 + rbind(0, unname(x)), 2, cumprod)
    colnames(prices) <- colnames(x)
    tree <- hc_series(
      prices, pick(all_linkages),
      transform = pick(c("log_return", "return")), halflife = 40, window = 100
    )
    groups <- suppressWarnings(hc_cut(tree, pick(seq_len(ncol(x)))))
    s <- cov(x[51:150, ])
    reversed <- s[rev(rownames(s)), rev(rownames(s))]
    all(mapply(function(method, split) {
      expected <- plain_weights(groups, method, s, split)
      all(vapply(list(NULL, reversed, stats::cov), FUN.VALUE = NA, function(cov) {
        isTRUE(all.equal(hc_weights(groups, method, cov, split), expected))
      }))
    }, c("hrp", "herc", "nco"), rep(c("tree", "halves"), each = 3)))
  })
})

test_that("an assigned series gets a fair weight, and an ended one none", {
  x <- returns
  x[1:80, 3] <- x[120:150, 7] <- NA
  late <- hc_cut(quietly(hc_series(x)), 4)
  full <- hc_cut(hc_series(returns[, -7]), 4)
  for (method in c("hrp", "herc", "nco")) {
    weights <- hc_weights(late, method)
    expect_equal(sum(weights), 1)
    expect_identical(weights[[7]], 0)
    expect_true(method == "nco" || all(weights[-7] > 0))
  }
  expect_equal(hc_weights(late, "herc")[[3]], hc_weights(full, "herc")[[3]], tolerance = 0.3)
  # Siblings share in inverse proportion to their variances.
  s <- cov(returns)
  sibling <- names(which.max(cor(returns)[3, -3]))
  weights <- hc_weights(late, cov = s)
  expect_equal(weights[[3]] / weights[[sibling]], s[sibling, sibling] / s[3, 3])
})

test_that("a singular covariance is shrunk, and a message says so", {
  twins <- hc_cut(hc_series(cbind(returns, twin = returns[, 1])), 4)
  short <- hc_cut(hc_series(returns, window = 12), 1)
  for (singular in list(short, twins)) {
    expect_message(weights <- hc_weights(singular, "nco"), class = "hclustkit_message_shrinkage")
    expect_equal(sum(weights), 1)
    expect_lt(sum(abs(weights)), 5)
    expect_no_message(hc_weights(singular, "hrp"))
  }
  expect_equal(weights[["twin"]], weights[["S01"]])
  expect_no_message(hc_weights(groups, "nco"))
})

test_that("a roll's weights are those of each fit, from when it takes effect", {
  roll <- hc_roll(returns, 4, 60, 30, lag = 2, keep_trees = TRUE)
  for (method in c("hrp", "herc", "nco")) {
    weights <- hc_weights(roll, method)
    expect_identical(dimnames(weights), dimnames(returns[62:150, ]))
    for (end in c(60, 90, 120)) {
      groups <- hc_cut(hc_series(returns[1:end, ], window = 60), 4)
      expect_equal(weights[end + 2 - 61, ], hc_weights(groups, method))
    }
    expect_identical(weights[30, ], weights[1, ])
    expect_equal(hc_weights(roll, method, stats::cov), weights)
  }
  refined <- hc_roll(returns, 7, 30, 30, margin = 0.1, refine = TRUE, keep_trees = TRUE)
  weights <- hc_weights(refined, "herc", dates = c("2020-01-07", rownames(returns)[150]))
  expect_true(all(is.na(weights[1, ])))
  # Within a refined group, weights are inverse to variance.
  scaled <- weights[2, ] * apply(returns[91:120, ], 2, stats::var)
  expect_equal(scaled, stats::ave(scaled, refined$group[4, ]))
  # The groups' own portfolios have a tree, under which each is one leaf.
  group <- refined$group[4, ]
  within <- weights[2, ] / stats::ave(weights[2, ], group, FUN = sum)
  portfolios <- t(rowsum(t(returns[91:120, ]) * within, group))
  of_groups <- hc_cut(hc_series(portfolios, distance = "pearson"), 7)
  expect_equal(rowsum(weights[2, ], group)[, 1], plain_weights(of_groups, "herc", cov(portfolios)))
})
