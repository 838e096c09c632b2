saved <- readRDS(test_path("saved", "format-1.rds"))
prices <- sp500_close[1:120, colnames(saved$roll$group)]

test_that("objects saved in format 1 work as new ones do", {
  detail <- function(groups, new) predict(groups, new, type = "detail")
  fresh <- hc_tree(USArrests[1:40, ], scale = "sd")
  expect_equal(detail(hc_cut(saved$tree, 4), USArrests), detail(hc_cut(fresh, 4), USArrests))
  fresh <- hc_cut(quietly(hc_series(prices, transform = "log_return", remove = "market")), 2)
  new <- sp500_close[1:120, c("SLB", "AXP")]
  expect_equal(detail(saved$groups, new), detail(fresh, new))
  expect_identical(hc_spec(saved$groups), hc_spec(fresh))
  fresh <- hc_roll(prices, 2, 60, transform = "log_return")
  expect_identical(hc_asof(saved$roll, rownames(prices)), hc_asof(fresh, rownames(prices)))
  expect_identical(as.data.frame(saved$roll), as.data.frame(fresh))
})

test_that("an object from a later format is a clear error", {
  saved$tree$recipe$version <- saved$groups$version <- saved$roll$version <- 2L
  expect_refusal(hc_cut(saved$tree, 2), "version", "Update the package")
  expect_refusal(predict(saved$groups, prices), "version", "format 2")
  expect_refusal(hc_asof(saved$roll, "2011-06-01"), "version", "format 2")
})
