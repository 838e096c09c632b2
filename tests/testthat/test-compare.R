x <- scale(USArrests)

test_that("cophenetic distances are those of stats", {
  for (linkage in all_linkages) {
    tree <- hc_tree(x, linkage)
    expect_identical(as.matrix(hc_cophenetic(tree)), as.matrix(cophenetic(tree)))
  }
})

test_that("cophenetic correlations join by label", {
  a <- hc_tree(x)
  b <- hc_tree(x[45:1, ], "average")
  shared <- rownames(x)[1:45]
  on_shared <- function(d) as.dist(as.matrix(d)[shared, shared])
  expect_equal(hc_compare(a, hc_tree(x[50:1, ]))$cophenetic, 1)
  expect_equal(hc_compare(a, b)$cophenetic, cor(on_shared(cophenetic(a)), on_shared(cophenetic(b))))
  expect_equal(hc_compare(dist(x), b)$cophenetic, cor(on_shared(dist(x)), on_shared(cophenetic(b))))
  expect_identical(hc_compare(a, b)$leavers, rownames(x)[46:50])
  expect_identical(hc_compare(a, b, k = 3)$ari, hc_compare(hc_cut(a, 3), b)$ari)
  expect_output(print(hc_compare(a, b, k = 3)), "45 objects in common; 5 only in a")
})

test_that("the adjusted Rand index agrees with a count of pairs", {
  expect_for_seeds(1:100, function(seed) {
    a <- sample(4, 30, TRUE)
    b <- ifelse(runif(30) < 0.6, a, sample(6, 30, TRUE))
    n <- table(c(stats::dist(a)) == 0, c(stats::dist(b)) == 0) + 0
    expected <- 2 * det(unclass(n)) / (sum(n[1, ]) * sum(n[, 2]) + sum(n[, 1]) * sum(n[2, ]))
    isTRUE(all.equal(hc_compare(a, letters[b])$ari, expected))
  })
  expect_identical(hc_compare(1:5000, 5000:1)$ari, 1)
})

test_that("movers, entrants and leavers are found whatever the groups are called", {
  a <- c(p = 1, q = 1, r = 1, s = 2, t = 2, u = 2, v = NA)
  b <- c(v = "x", t = "x", s = "x", r = "x", q = "y", p = "y", w = "y")
  result <- hc_compare(a, b)
  expect_identical(result$movers, data.frame(id = "r", from = 1, to = "x"))
  expect_identical(
    result[c("n", "entrants", "leavers")], list(n = 5L, entrants = c("v", "w"), leavers = "u")
  )
  expect_identical(c(result$table), c(1L, 2L, 2L, 0L))
  expect_refusal(hc_compare(a, unname(b)), "labels", "both need labels")
  expect_refusal(hc_compare(a, c(p = 1, p = 2)), "labels", "\"p\" is repeated")
})

test_that("trees go to SciPy's form and back", {
  # From scipy.cluster.hierarchy.linkage([[0], [2], [5], [11]], "average").
  z <- rbind(c(0, 1, 2, 2), c(2, 4, 4, 3), c(3, 5, 26 / 3, 4))
  tree <- hc_tree(c(0, 2, 5, 11), "average")
  expect_equal(hc_to_scipy(tree), z)
  expect_same_tree(hc_from_scipy(z), tree)
  ordered <- hc_reorder(hc_tree(x))
  back <- hc_from_scipy(hc_to_scipy(ordered), rownames(x))
  expect_identical(back[1:4], ordered[1:4])
  expect_refusal(hc_from_scipy(z[, 1:3]), "tree", "four columns")
  expect_refusal(hc_from_scipy(z + 1), "tree", "row 2")
  expect_refusal(hc_from_scipy(replace(z, 12, 9)), "tree", "counts")
})
