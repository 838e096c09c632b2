path_length <- function(order, m) sum(m[cbind(order[-1], order[-length(order)])])

all_orders <- function(merge, node = nrow(merge)) {
  if (node < 0) {
    return(list(-node))
  }
  orders <- list()
  for (a in all_orders(merge, merge[node, 1])) {
    for (b in all_orders(merge, merge[node, 2])) orders <- c(orders, list(c(a, b), c(b, a)))
  }
  orders
}

test_that("the order is the best of all that the tree allows", {
  expect_for_seeds(1:150, function(seed) {
    d <- dist(random_rows(pick(2:9), 2, pick(c("normal", "answers"))))
    tree <- hclust(d, pick(all_linkages))
    m <- as.matrix(d)
    best <- min(vapply(all_orders(tree$merge), path_length, 0, m))
    isTRUE(all.equal(path_length(hc_reorder(tree, d)$order, m), best))
  })
  x <- rbind(c(3, 6), c(1, 7), c(4, 9), c(2, 0), c(8, 2))
  expect_equal(
    path_length(hc_reorder(hc_tree(x, "average"))$order, as.matrix(dist(x))), 18.24894,
    tolerance = 1e-6
  )
})

test_that("points on a line end up sorted, and no cut changes", {
  withr::local_seed(1)
  values <- rnorm(600)
  tree <- hc_tree(values)
  ordered <- hc_reorder(tree)
  expect_equal(sum(abs(diff(values[ordered$order]))), diff(range(values)))
  expect_identical(cutree(ordered, 2:20), cutree(tree, 2:20))
  expect_identical(order.dendrogram(as.dendrogram(ordered)), ordered$order)
  expect_same_bits_everywhere(function() hc_reorder(tree))
})

test_that("a job that cannot fit is refused with its size", {
  tree <- hc_tree(as.double(seq_len(1e6)), "single")
  expect_refusal(hc_reorder(tree), "memory", "10 TB")
  expect_refusal(hc_cophenetic(tree), "memory", "4 TB")
})
