# The distances from one more object to each group, had it stayed single while the groups formed.
one_more_step <- function(tree, k, d, linkage) {
  squares <- linkage %in% c("ward.D2", "centroid", "median")
  m <- unname(as.matrix(d))^(1 + squares)
  size <- rep(1, nrow(m))
  row_of <- integer()
  for (step in seq_len(nrow(m) - 1 - k)) {
    pair <- sort(
      ifelse(tree$merge[step, ] < 0, -tree$merge[step, ], row_of[abs(tree$merge[step, ])])
    )
    m[, pair[1]] <- m[pair[1], ] <- updated_distances(m, pair[1], pair[2], size, linkage)
    size[pair[1]] <- sum(size[pair])
    row_of[step] <- pair[1]
  }
  m[nrow(m), match(seq_len(k), cutree(tree, k))]^(1 / (1 + squares))
}

has_prices <- function(detail, costs) {
  isTRUE(all.equal(
    c(detail$group, detail$runner_up, detail$cost, detail$margin),
    c(order(costs)[1:2], min(costs), diff(sort(costs))[1])
  ))
}

test_that("the default rule is one more merge step, for every linkage and metric", {
  expect_for_seeds(1:400, function(seed) {
    n <- pick(6:40)
    x <- random_rows(n + 1, 4)
    linkage <- pick(all_linkages)
    geometric <- linkage %in% geometric_linkages
    metric <- pick(c("euclidean", "cosine", "pearson", "mantegna", if (!geometric) "manhattan"))
    k <- pick(2:5)
    d <- dist(x, metric)
    if (geometric && metric %in% c("cosine", "pearson")) d <- sqrt(2 * d)
    tree <- hc_tree(x[1:n, ], linkage, metric, "none")
    detail <- predict(hc_cut(tree, k), x[n + 1, ], type = "detail")
    has_prices(detail, one_more_step(tree, k, d, linkage))
  })
})

test_that("the other rules follow their definitions", {
  withr::local_seed(1)
  x <- random_rows(700, 3)
  groups <- hc_cut(hc_tree(x), 5)
  new <- c(0.3, -1, 2)
  distances <- sqrt(colSums((t(x) - new)^2))
  costs <- list(
    nearest = tapply(distances, groups$cluster, min),
    average = tapply(distances, groups$cluster, mean),
    centroid = sqrt(colSums((t(rowsum(x, groups$cluster) / groups$size) - new)^2))
  )
  for (rule in names(costs)) {
    expect_true(has_prices(predict(groups, new, rule, "detail"), unname(c(costs[[rule]]))))
  }
  expect_identical(predict(groups, x, "nearest"), groups$cluster)
  expect_same_bits_everywhere(function() predict(groups, x + 0.1, "average", "detail"))
})

test_that("weights count as repeated rows", {
  x <- as.matrix(USArrests[1:20, ])
  weights <- rep(1:4, 5)
  for (linkage in all_linkages) {
    price <- function(...) {
      predict(hc_cut(hc_tree(..., scale = "sd"), 3), USArrests[21:25, ], type = "detail")
    }
    expect_equal(
      price(x, linkage, weights = weights)[1:5], price(x[rep(1:20, weights), ], linkage)[1:5]
    )
  }
})

test_that("the scaling is frozen and columns are matched by name", {
  train <- data.frame(state = state.name, USArrests, row.names = NULL)
  groups <- hc_cut(hc_tree(train[1:40, ], scale = "sd", labels = "state"), 4)
  expected <- predict(groups, train[41:50, ])
  expect_named(expected, state.name[41:50])
  expect_identical(predict(groups, train[45, ]), expected[5])
  expect_identical(predict(groups, cbind(train[41:50, 5:1], note = "x")), expected)
  expect_identical(
    predict(groups, stats::setNames(USArrests[41:50, ], toupper(names(USArrests)))), expected
  )
  expect_length(predict(groups, train[0, ]), 0)
  train[c(42, 44), -1] <- NA
  expect_identical(predict(groups, train[41:50, ]), replace(expected, c(2, 4), NA))
  expect_identical(predict(groups, train[c(42, 44), ], type = "detail")$overlap, c(0L, 0L))
  expect_refusal(predict(groups, train[-2]), "columns", "column \"Murder\"")
  expect_refusal(predict(groups, matrix(1, 2, 3)), "columns", "has 3 columns")
  expect_refusal(predict(groups, replace(train[1:2, ], "Rape", c(1, NA))), "missing", "\"Alaska\"")
  expect_refusal(predict(groups, train, rul2 = 1), "argument", "\"rul2\"")
})

test_that("a row that fits no group is flagged", {
  groups <- hc_cut(hc_tree(USArrests, scale = "sd"), 4)
  detail <- predict(groups, rbind(USArrests[1:20, ], far = 1000), type = "detail")
  expect_identical(detail$outlier, c(rep(FALSE, 20), TRUE))
  expect_identical(detail$overlap, rep(4L, 21))
})

test_that("dropped and renumbered groups are respected", {
  tree <- hc_tree(c(50, 1, 2, 3, 20, 21), "average")
  expect_identical(predict(hc_cut(tree, 3, min_size = 2), c(50, 0)), c(2L, 1L))
  carried <- hc_cut(tree, 2, match = hc_cut(tree, 3, number = "plot"))
  expect_identical(predict(carried, c(50, 1)), carried$cluster[1:2])
  expect_identical(predict(hc_cut(tree, 1), 7, type = "detail")$margin, NA_real_)
})

test_that("trees from elsewhere need their rows", {
  x <- scale(USArrests)
  groups <- hc_cut(stats::hclust(stats::dist(x), "average"), 4)
  expect_refusal(predict(groups, x), "no_data", "`data`")
  expect_refusal(predict(groups, x, data = dist(x)), "no_data", "`dist`")
  expect_identical(
    predict(groups, x[, 4:1], data = x), predict(hc_cut(hc_tree(x, "average"), 4), x)
  )
})

test_that("extreme sizes and offsets change no prediction", {
  x <- scale(USArrests)
  for (linkage in all_linkages) {
    assigned <- function(f) predict(hc_cut(hc_tree(f(x[1:40, ]), linkage), 3), f(x[41:50, ]))
    for (f in c(function(v) v * 1e200, function(v) v * 1e-200, function(v) v + 1e9)) {
      expect_identical(assigned(f), assigned(identity))
    }
  }
})

test_that("the linkage names of other packages are understood", {
  skip_if_not_installed("cluster")
  x <- scale(USArrests)
  for (names in list(c("ward", "ward.D2"), c("weighted", "mcquitty"))) {
    theirs <- hc_cut(as.hclust(cluster::agnes(x, method = names[1])), 4)
    expect_equal(
      predict(theirs, x, type = "detail", data = x),
      predict(hc_cut(hc_tree(x, names[2]), 4), x, type = "detail")
    )
  }
  expect_warning(predict(hc_cut(hc_tree(x), 4), USArrests), class = "hclustkit_warning_scale")
})
