x <- scale(USArrests)
ours <- hc_tree(x, "average")
theirs <- stats::hclust(stats::dist(x), "average")

expect_same_use <- function(use) {
  withr::local_pdf(NULL)
  expect_equal(use(ours), use(theirs))
}

test_that("R's own functions take our trees", {
  expect_same_use(function(tree) {
    plot(tree)
    list(rect.hclust(tree, 3), cutree(tree, h = 2), c(cophenetic(tree)), as.dendrogram(tree))
  })
  withr::local_pdf(NULL)
  expect_identical(heatmap(x, hclustfun = hclust, distfun = dist), heatmap(x))
  by_tree <- heatmap(x, hclustfun = function(rows) hc_tree(rows, "complete"), distfun = identity)
  expect_identical(by_tree, heatmap(x))
})

test_that("pheatmap takes our trees", {
  skip_if_not_installed("pheatmap")
  expect_same_use(
    function(tree) pheatmap::pheatmap(x, cluster_rows = tree, cutree_rows = 3)$tree_row$order
  )
})

test_that("dendextend takes our trees", {
  skip_if_not_installed("dendextend")
  expect_same_use(function(tree) dendextend::color_branches(tree, k = 3))
})

test_that("ape takes our trees", {
  skip_if_not_installed("ape")
  expect_same_use(function(tree) ape::write.tree(ape::as.phylo(tree)))
})

test_that("dynamicTreeCut takes our trees", {
  skip_if_not_installed("dynamicTreeCut")
  expect_same_use(function(tree) {
    dynamicTreeCut::cutreeDynamic(tree, minClusterSize = 5, distM = as.matrix(dist(x)), verbose = 0)
  })
})
