skip_if_not_installed("cluster")

test_that("flexible linkage gives the tree of agnes, from rows and from distances", {
  expect_for_seeds(1:60, function(seed) {
    x <- random_rows(pick(c(3:40, 600)), 3)
    beta <- pick(c(-1, -0.25, 0, 0.4))
    theirs <- cluster::agnes(stats::dist(x), method = "flexible", par.method = (1 - beta) / 2)
    agrees <- function(tree) {
      isTRUE(all.equal(c(stats::cophenetic(tree)), c(stats::cophenetic(theirs))))
    }
    huge <- hc_tree(dist(x) * 1e290, "flexible", beta = beta)
    huge$height <- huge$height / 1e290
    agrees(quiet_tree(x, "flexible", beta = beta)) && agrees(huge)
  })
})

test_that("repeated rows each count, in an input of any size", {
  x <- withr::with_seed(1, random_rows(2100, 2)[c(1:2050, 1:50), ])
  expect_equal(hc_tree(x, "flexible")$height, hc_tree(dist(x), "flexible")$height)
})

test_that("the cost of joining a group is the formula, applied merge by merge", {
  x <- withr::with_seed(2, random_rows(41, 3))
  tree <- hc_tree(x[-41, ], "flexible", beta = -0.4)
  # A leaf or a merge, as in `merge`.
  cost <- function(node) {
    if (node < 0) {
      return(sqrt(sum((x[41, ] - x[-node, ])^2)))
    }
    0.7 * sum(vapply(tree$merge[node, ], cost, 0)) - 0.4 * tree$height[node]
  }
  found <- predict(hc_cut(tree, 2), x[41, , drop = FALSE], type = "detail")
  expect_equal(found$cost, min(vapply(tree$merge[39, ], cost, 0)))
  groups <- hc_cut(hc_tree(iris[1:4], "flexible", scale = "sd"), 5)
  expect_gt(mean(predict(groups, iris[1:4]) == groups$cluster), 0.95)
})

test_that("what takes a tree takes a flexible one", {
  x <- scale(USArrests)
  tree <- hc_tree(x, "flexible", beta = -0.5, keep_data = FALSE)
  expect_output(print(hc_spec(tree)), "-0.5", fixed = TRUE)
  kept <- hc_tree(x, "flexible", beta = -0.5)
  expect_identical(hc_choose_k(tree, data = x)$silhouette, hc_choose_k(kept)$silhouette)
  returns <- withr::with_seed(3, planted_returns(200, 3, 5))
  series <- hc_cut(hc_series(returns, linkage = "flexible", distance = "pearson"), 3)
  expect_equal(series$tree$height, hc_tree(cor(returns), "flexible", input = "correlations")$height)
  for (groups in list(hc_cut(kept, 4), series)) {
    expect_gt(min(withr::with_seed(1, hc_stability(groups, 20))$groups$jaccard), 0.5)
  }
  changed <- hc_sensitivity(hc_cut(kept, 4), linkage = c("average", "flexible"))
  expect_identical(max(changed$variants$ari), 1)
})

test_that("what flexible linkage cannot take is refused", {
  expect_refusal(hc_tree(1:9, "flexible", beta = 1), "argument", "`beta`")
  expect_refusal(hc_tree(1:3, "flexible", weights = 1:3), "argument", "`weights`")
  weighted <- hc_cut(hc_tree(c(1, 2, 4, 8), weights = 1:4), 2)
  expect_refusal(hc_sensitivity(weighted, linkage = "flexible"), "argument", "`weights`")
  expect_refusal(hclust(dist(1:3), "flexible"), "argument", "`method`")
  withr::local_options(hclustkit.memory = 1e6)
  expect_refusal(hc_tree(1:3000, "flexible"), "budget", "hclustkit.memory")
})
