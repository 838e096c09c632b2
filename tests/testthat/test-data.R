test_that("the textbook's script gives the textbook's groups", {
  symbols <- c(
    "GOOGL", "AMZN", "AAPL", "MSFT", "CSCO", "INTC", "CVX", "XOM", "SLB", "COP", "JPM", "WFC",
    "USB", "AXP", "WMT", "TGT", "HD", "COST"
  )
  df <- t(sp500_px[row.names(sp500_px) >= "2011-01-01", symbols])
  expected <- stats::setNames(c(1L, 2L, rep(3L, 4), rep(4L, 4), rep(3L, 8)), symbols)
  expect_identical(cutree(hclust(dist(df)), k = 4), expected)
})

test_that("the days, which are tied at whole cents, give the trees of stats", {
  days <- sp500_px[c("XOM", "CVX")]
  for (linkage in all_linkages) {
    expect_same_tree(hclust(dist(days), linkage), stats::hclust(stats::dist(days), linkage))
  }
})

test_that("the three tables fit together", {
  expect_identical(dim(sp500_close), c(1132L, 501L))
  expect_identical(range(rownames(sp500_close)), c("2010-12-31", "2015-07-01"))
  expect_identical(sp500_sectors$symbol, names(sp500_close))
  expect_equal(as.matrix(sp500_px), diff(as.matrix(sp500_close[names(sp500_px)])))
})
