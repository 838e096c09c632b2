test_that("without ties every engine gives the tree of stats", {
  expect_for_seeds(1:1200, function(seed) {
    x <- random_rows(pick(c(2:20, 20:300)), pick(c(1, 1, 2, 3, 6, 15)), pick(c("normal", "tiny")))
    linkage <- pick(all_linkages)
    ours <- with_any_engine(linkage, x, quiet_tree(x, linkage))
    same_tree(ours, stats_tree(x86_dist(x), linkage), 1e-10)
  })
})

test_that("with ties, up to 2,000 rows give the tree of stats", {
  expect_for_seeds(1:800, function(seed) {
    x <- random_rows(pick(2:150), pick(1:4), pick(shapes))
    linkage <- pick(all_linkages)
    metric <- if (linkage %in% geometric_linkages) "euclidean" else pick(stats_metrics[-(4:5)])
    same_tree(
      quiet_tree(x, linkage, metric, p = 3), stats_tree(x86_dist(x, metric, p = 3), linkage)
    )
  })
  withr::local_seed(1)
  # No row is repeated here, so the faster engines must notice the ties themselves.
  for (x in list(unique(random_rows(2000, 2, "rounded")), unique(round(random_rows(1500, 2), 3)))) {
    for (linkage in all_linkages) {
      expect_same_tree(quiet_tree(x, linkage), stats_tree(dist(x), linkage))
    }
  }
})

test_that("every engine merges a closest pair at each step, on any shape", {
  expect_for_seeds(1:1000, function(seed) {
    x <- random_rows(pick(3:70), pick(c(1, 2, 2, 3, 5)), pick(shapes))
    linkage <- pick(all_linkages)
    is_exact(with_any_engine(linkage, x, quiet_tree(x, linkage)), dist(x), linkage)
  })
})

test_that("every valid metric works in every engine, with missing values where allowed", {
  expect_for_seeds(1:500, function(seed) {
    x <- random_rows(pick(3:60), pick(8:10), pick(c("normal", "rounded")))
    linkage <- pick(all_linkages)
    geometric <- linkage %in% geometric_linkages
    metric <- pick(if (geometric) angular_metrics else c(stats_metrics, angular_metrics))
    if (!geometric && seed %% 2 == 0) x[cbind(1:3, 2:4)] <- NA
    d <- dist(x, metric, p = 3)
    if (geometric && metric != "mantegna") d <- sqrt(2 * d)
    tree <- with_any_engine(linkage, x, quiet_tree(x, linkage, metric, p = 3), metric)
    is_exact(tree, d, linkage) &&
      is_exact(hc_tree(dist(x, metric, p = 3), linkage), d, linkage)
  })
})

test_that("larger inputs give the tree of fastcluster", {
  skip_if_not_installed("fastcluster")
  withr::local_seed(2)
  for (x in list(random_rows(4000, 2), random_rows(3000, 12), random_rows(2500, 3, "clumps"))) {
    d <- dist(x)
    for (linkage in all_linkages) {
      squares <- linkage %in% c("centroid", "median")
      theirs <- fastcluster::hclust(d^(1 + squares), linkage)
      expect_equal(quiet_tree(x, linkage)$height^(1 + squares) / theirs$height, rep(1, nrow(x) - 1))
    }
  }
})

test_that("a spanning tree found in many pieces has the lengths that fastcluster finds", {
  skip_if_not_installed("fastcluster")
  withr::local_seed(8)
  for (shape in c("normal", "clumps", "rounded")) {
    for (p in c(2, 4, 5)) {
      x <- random_rows(4501, p, shape)
      ours <- with_engine("kd_tree", quiet_tree(x, "single"))
      expect_equal(ours$height, fastcluster::hclust.vector(x, "single")$height, tolerance = 1e-12)
    }
  }
})

test_that("real tables, full of ties, are clustered exactly", {
  for (x in list(iris[1:4], faithful, quakes[1:200, c("mag", "stations")], mtcars)) {
    x <- as.matrix(x)
    for (linkage in all_linkages) {
      expect_same_tree(quiet_tree(x, linkage), stats_tree(x86_dist(x), linkage))
      for (engine in engines_for(linkage, ncol(x))) {
        expect_true(is_exact(with_engine(engine, quiet_tree(x, linkage)), dist(x), linkage))
      }
    }
  }
})

test_that("every vector width and thread count gives the same bits", {
  withr::local_seed(3)
  tied <- list(random_rows(6000, 2, "rounded"), random_rows(3000, 8, "answers"))
  for (x in c(tied, list(random_rows(4e4, 1)))) {
    for (linkage in all_linkages) expect_same_bits_everywhere(function() quiet_tree(x, linkage))
  }
})

test_that("whole weights give the tree of the repeated rows", {
  expect_for_seeds(1:400, function(seed) {
    n <- pick(3:50)
    x <- random_rows(n, pick(1:3))
    weights <- sample(4, n, TRUE)
    linkage <- pick(all_linkages)
    scale <- pick(c("none", "sd", "range", if (n > 10) "mad"))
    ours <- with_any_engine(linkage, x, hc_tree(x, linkage, scale = scale, weights = weights))
    repeated <- hc_tree(x[rep(seq_len(n), weights), , drop = FALSE], linkage, scale = scale)
    k <- pick(seq_len(n))
    isTRUE(all.equal(ours$height, utils::tail(repeated$height, n - 1))) &&
      identical(cutree(ours, k), cutree(repeated, k)[cumsum(weights)])
  })
  weighted <- function(x) cutree(hc_tree(x, weights = c(10, 10, 1)), 2)
  expect_identical(weighted(c(0, 2, 5)), c(1L, 2L, 2L))
  expect_identical(weighted(dist(c(0, 2, 5))), c(1L, 2L, 2L))
})

test_that("the worked examples come out", {
  expect_equal(hc_tree(rbind(c(0, 0), c(4, 0), c(2, 4)), "centroid")$height, c(4, 4))
  expect_equal(hc_tree(rbind(c(0, 0), c(10, 0), c(5, 9)), "centroid")$height, c(10, 9))
  expect_identical(cutree(hc_tree(c(2, 3, 7, 10, 16), "ward.D"), 2), c(1L, 1L, 2L, 2L, 2L))
  expect_identical(cutree(hc_tree(c(2, 3, 7, 10, 16)), 2), c(1L, 1L, 1L, 1L, 2L))
  expect_identical(hc_tree(1.7e9 + c(0, 10, 1, 12), "single")$height, c(1, 2, 9))
  expect_identical(cutree(hc_tree(c(0, 10, 1, 12) * 1e155), 2), c(1L, 2L, 1L, 2L))
})

test_that("very large and very small values scale the heights and keep the merges", {
  withr::local_seed(4)
  x <- random_rows(60, 2)
  for (linkage in all_linkages) {
    for (factor in c(1e-300, 1e155, 1e300)) {
      expected <- quiet_tree(x, linkage)
      expected$height <- expected$height * factor
      ours <- with_any_engine(linkage, x, quiet_tree(x * factor, linkage))
      expect_same_tree(ours, expected, 1e-10)
      expect_same_tree(hc_tree(dist(x) * factor, linkage), expected, 1e-10)
    }
  }
  expect_same_tree(hc_tree(x * 1e200, scale = "sd"), hc_tree(x, scale = "sd"))
  expect_equal(
    quiet_tree(x * 1e200, "single", "mink", p = 4)$height / 1e200,
    quiet_tree(x, "single", "mink", p = 4)$height
  )
  expect_identical(quiet_tree(cbind(c(0, 1, 3, 1e200), 0), "single")$height, c(1, 2, 1e200))
  expect_refusal(quiet_tree(cbind(c(0, 1e-100, 1e300), 0), "single"), "range", "differ in size")
})

# The distance between each two groups of points in the plane, from the linkage's definition.
between_groups <- function(x, group, linkage) {
  if (linkage == "complete") {
    hulls <- lapply(
      split(seq_along(group), group), function(i) i[grDevices::chull(x[i, , drop = FALSE])]
    )
    d <- as.matrix(stats::dist(x[unlist(hulls), ]))
    owner <- group[unlist(hulls)]
    return(stats::as.dist(tapply(d, list(owner[row(d)], owner[col(d)]), max)))
  }
  size <- tabulate(group)
  factor <- if (linkage == "ward.D2") stats::as.dist(2 / outer(1 / size, 1 / size, "+")) else 1
  stats::dist(rowsum(x, group) / size) * sqrt(factor)
}

test_that("hard shapes with more than 65,536 rows merge closest pairs", {
  withr::local_seed(5)
  n <- 70000
  hard <- list(
    identical = matrix(1, n, 2),
    grid = as.matrix(expand.grid(1:280, 1:250)),
    widening = cbind(cumsum(as.double(seq_len(n))), 0),
    outlier = rbind(random_rows(n - 1, 2), 1e12)
  )
  for (x in hard) {
    for (linkage in c("complete", "ward.D2", "centroid")) {
      tree <- quiet_tree(x, linkage)
      expect_identical(sort(tree$order), seq_len(n))
      for (k in c(2, 9, 70)) {
        group <- suppressWarnings(hc_cut(tree, k))$cluster
        expect_equal(tree$height[n - k + 1], min(between_groups(x, group, linkage)))
      }
    }
  }
  expect_identical(quiet_tree(hard$identical, "single")$height, rep(0, n - 1))
  expect_equal(
    max(quiet_tree(hard$outlier, "single")$height),
    sqrt(min(rowSums((hard$outlier[-n, ] - 1e12)^2)))
  )
  expect_identical(quiet_tree(hard$grid, "single")$height, rep(1, n - 1))
  expect_identical(quiet_tree(hard$widening, "single")$height, as.double(2:n))
  # Ward's heights account for the whole sum of squares.
  x <- random_rows(n, 3)
  expect_equal(sum(hc_tree(x)$height^2) / 2, sum(scale(x, scale = FALSE)^2))
})

test_that("scaling is that of scale(), and is stored", {
  x <- as.matrix(USArrests)
  tree <- hc_tree(x, scale = "sd")
  expect_same_tree(tree, x86_hclust(x86_dist(scale(x)), "ward.D2"))
  expect_equal(tree$recipe$scaling$spread, unname(apply(x, 2, sd)))
  by_mad <- scale(x, apply(x, 2, median), apply(x, 2, mad))
  expect_same_tree(hc_tree(x, scale = "mad"), quiet_tree(by_mad, "ward.D2"))
  by_range <- apply(x, 2, function(v) (v - min(v)) / diff(range(v)))
  expect_same_tree(hc_tree(x, scale = "range"), quiet_tree(by_range, "ward.D2"))
  expect_same_tree(hc_tree(cbind(x, 7), scale = "sd"), tree)
  expect_refusal(hc_tree(cbind(x, rare = c(1, rep(0, 49))), scale = "mad"), "scale", "\"rare\"")
  expect_warning(hc_tree(x), "Column \"Assault\" holds 95%", class = "hclustkit_warning_scale")
  expect_no_warning(hc_tree(x, scale = "none"))
})

test_that("a tree is a plain hclust that survives saving", {
  tree <- hc_tree(USArrests, scale = "sd")
  expect_identical(class(tree), "hclust")
  expect_identical(unserialize(serialize(tree, NULL)), tree)
  expect_identical(tree$labels, rownames(USArrests))
  expect_null(hc_tree(1:5, keep_data = FALSE)$data)
})

test_that("geometry is enforced", {
  x <- scale(USArrests)
  expect_refusal(hc_tree(x, distance = "manhattan"), "geometry", "\"manhattan\"")
  expect_refusal(hc_tree(dist(x, "maximum"), "centroid"), "geometry", "\"maximum\"")
  expect_refusal(hc_tree(dist(x)^2, "median"), "geometry", "squared")
  expect_refusal(hc_tree(eurodist), "geometry", "no points")
  expect_same_tree(hc_tree(as.dist(as.matrix(dist(x)))), hc_tree(x))
  expect_refusal(hc_tree(x, "ward"), "argument", "\"ward.D2\"")
  x[c(2, 5), 1] <- NA
  expect_refusal(hc_tree(x), "missing", "rows \"Alaska\" and \"California\"")
})

test_that("a `dist` is judged by its values, whatever name of a metric it has kept", {
  d <- dist(t(sp500_px), "pearson")
  expected <- stats::hclust(sqrt(2 * d), "ward.D2")
  for (x in list(
    d, sqrt(2 * d), unserialize(serialize(d, NULL))
  )) {
    expect_same_tree(hc_tree(x), expected)
  }
  expect_identical(hc_spec(hc_tree(sqrt(2 * d)))$value[5], "not recorded")
  # One edited cell does not change what the rest are.
  expect_equal(hc_tree(replace(d, 1, d[1] + 1e-9))$height, expected$height, tolerance = 1e-6)
  root <- sqrt(dist(withr::with_seed(1, random_rows(40, 12)) > 0, "binary"))
  expect_same_tree(hc_tree(root), x86_hclust(root, "ward.D2"))
  for (digits in 2:4) {
    rounded <- round(dist(scale(USArrests)), digits)
    expect_same_tree(hc_tree(rounded), x86_hclust(rounded, "ward.D2"))
  }
})

test_that("likely mistakes are refused", {
  m <- as.matrix(dist(c(0, 2, 5, 9)))
  expect_refusal(hc_tree(m), "square", "`input = \"distances\"`")
  expect_refusal(hc_tree(as.data.frame(cor(mtcars))), "square", "I(x)")
  expect_s3_class(hc_tree(I(m)), "hclust")
  expect_refusal(hc_tree(structure(m, class = "zoo")), "series", "hc_series()")
  expect_refusal(hc_tree(1), "too_few", "n >= 2")
  expect_refusal(hc_tree(c(a = 1, b = Inf)), "infinite", "row \"b\"")
  expect_refusal(hc_tree(1:3, weights = c(1, 0, 1)), "weights", "row 2")
  expect_refusal(hc_tree(dist(1:3), scale = "sd"), "argument", "do not apply")
  expect_refusal(quiet_tree(rbind(a = 1:3, b = 2), "average", "pearson"), "constant_row", "\"b\"")
  zeros <- rbind(a = c(0, 0), b = 1:2, c = c(0, 0))
  for (engine in engines_for("single", 2, "canberra")) {
    expect_refusal(
      with_engine(engine, quiet_tree(zeros, "single", "canberra")), "missing_distance",
      "\"a\" and \"c\""
    )
  }
})

test_that("an interrupt stops every engine", {
  skip_on_cran()
  skip_on_os("windows")
  narrow <- function() matrix(rnorm(3e6), ncol = 6)
  expect_interruptible(narrow, function(x) hc_tree(x, "single"))
  expect_interruptible(narrow, function(x) hc_tree(x, "complete"), 1)
  expect_interruptible(narrow, function(x) hc_tree(x, "centroid"), 1.5)
  expect_interruptible(narrow, function(x) hc_tree(x, "average", "manhattan"))
})
