daisy_of <- function(x) {
  x$town <- factor(x$town)
  x$joined <- as.double(x$joined)
  suppressWarnings(cluster::daisy(x, "gower"))
}

test_that("Gower's distance is that of daisy(), and Hamming's the share that differ", {
  skip_if_not_installed("cluster")
  expect_for_seeds(1:20, function(seed) {
    x <- mixed_table(pick(10:70), pick(c(0, 0.2)))
    differ <- utils::combn(nrow(x), 2, function(pair) {
      mean(vapply(x, function(column) column[pair[1]] != column[pair[2]], NA), na.rm = TRUE)
    })
    max(abs(dist(x, "gower") - daisy_of(x)), abs(dist(x, "hamming") - differ)) < 1e-12
  })
  expect_equal(c(dist(rbind(c("A", "C"), c("A", "T"), c("", "T")), "hamming")), c(0.5, 1, 0))
  expect_identical(c(dist(data.frame(a = c(FALSE, FALSE, TRUE)), "gower")), c(NA, 1, 1))
})

test_that("haversine is right near by, across the date line, and at the poles and antipodes", {
  x <- rbind(withr::with_seed(1, places(60)), c(179.9, 0), c(-179.9, 0), c(5, 90), c(99, 90))
  r <- x * pi / 180
  half <- function(a) sin(outer(a, a, "-") / 2)^2
  expected <- 2 * 6371.0088 * asin(sqrt(half(r[, 2]) + tcrossprod(cos(r[, 2])) * half(r[, 1])))
  found <- as.matrix(dist(x, "haversine"))
  expect_lt(max(abs(found - expected)), 1e-8)
  expect_identical(found[63, 64], 0)
  expect_equal(c(dist(rbind(c(0, 0), c(180, 0)), "haversine")), pi * 6371.0088)
  metre <- dist(rbind(c(9, 50), c(9, 50 + 1e-5)), "haversine")
  expect_equal(c(metre), 6371.0088 * pi / 18e6, tolerance = 1e-8)
  expect_identical(c(dist(x[, 2:1], "haversine")), c(dist(x, "haversine")))
  expect_identical(dist(rbind(c(NA, 3), c(1, 2)), "haversine")[1], NA_real_)
})

test_that("packed binary rows have the bits of stats, at any width", {
  withr::local_seed(1)
  for (p in c(1, 63, 64, 65, 200)) {
    x <- rbind(0, 0, matrix(rpois(41 * p, 0.3), 41))
    expect_true(has_stats_values(dist(x, "jaccard"), stats::dist(x, "binary")))
  }
  expect_identical(attr(dist(x[-(1:2), ], "Correlation"), "method"), "pearson")
})

# Each kind of data, and each function that takes its tree.
kinds <- withr::with_seed(1, list(
  gower = mixed_table(2100, 0.03), hamming = mixed_table(2100)[-c(1, 7)], haversine = places(2100),
  binary = matrix(rbinom(2100 * 70, 1, 0.2), 2100)[sample(2100, replace = TRUE), ],
  braycurtis = with_gaps(matrix(rexp(2100 * 9), 2100), 0.001)
))

for (metric in names(kinds)) {
  test_that(paste(metric, "works with every function"), {
    withr::local_pdf(NULL)
    x <- kinds[[metric]]
    d <- dist(x, metric)
    for (linkage in c("single", "complete", "average")) {
      tree <- withr::with_options(list(hclustkit.memory = 5e6), hc_tree(x, linkage, metric))
      expect_true(is_exact(tree, d, linkage))
    }
    expect_refusal(hc_tree(x, "ward.D2", metric), "geometry", metric)
    new <- as.data.frame(x[81:90, ])
    x <- as.data.frame(x[1:80, ])
    expect_same_bits_everywhere(function() dist(x, metric))
    tree <- unserialize(serialize(hc_tree(x, "average", metric), NULL))
    expect_true(same_tree(tree, stats_tree(dist(x, metric), "average")))
    groups <- suppressWarnings(hc_cut(tree, 3))
    stored <- suppressWarnings(hc_cut(hc_tree(dist(x, metric), "average"), 3))
    expect_equal(summary(groups), summary(stored))
    expect_equal(summary(groups, x), summary(stored))
    expect_equal(hc_peers(groups, n = 2), hc_peers(stored, n = 2))
    expect_equal(hc_choose_k(tree, 2:4)$silhouette, hc_choose_k(stored$tree, 2:4)$silhouette)
    expect_identical(predict(groups, x, "nearest", "detail")$cost, rep(0, 80))
    expect_false(anyNA(predict(groups, new)))
    expect_identical(nrow(hc_stability(groups, 2)$groups), 3L)
    expect_identical(hc_sensitivity(groups, k = 3, orders = 0)$variants$ari, 1)
    expect_identical(hc_spec(groups)$value[5], metric)
    back <- quietly(generics::augment(groups, x[80:1, ]))
    expect_identical(as.integer(back$.cluster), rev(unname(groups$cluster)))
    expect_no_error(plot(groups))
  })
}

test_that("new rows are measured on the fit's ranges and levels", {
  x <- data.frame(
    size = c(0, 10, 5), colour = c("red", "red", "blue"), grade = ordered(c("a", "b", "c"))
  )
  groups <- hc_cut(hc_tree(x, "single", "gower"), 3)
  new <- data.frame(grade = c("a", "a", "z"), colour = c("Red", "pink", "red"), size = c(1, 0, -50))
  expect_equal(predict(groups, new, type = "detail")$cost, c(0.1, 1, 2) / 3)
  expect_identical(generics::augment(groups)[1:3], transform(x, colour = factor(colour)))
})

test_that("a mixed table gives the same tree as users save it, with its keys left out", {
  x <- withr::with_seed(2, mixed_table(40, 0.1))[-c(4, 8)]
  tree <- hc_tree(x, "average", "gower")
  file <- withr::local_tempfile()
  keyed <- cbind(customer_id = 40:1, name = paste("Person", 1:40), x, mail = paste0(1:40, "@a"))
  utils::write.csv(keyed, file, row.names = FALSE, na = "")
  read <- utils::read.csv(file)
  expect_message(saved <- hc_tree(read, "average", "gower"), "\"name\" as the labels")
  expect_equal(saved$height, tree$height)
  expect_match(hc_spec(saved)$value[3], "time: `joined`; logical: `member`; nominal: `colour`")
})

test_that("new rows count as the fit's did, however they were read", {
  x <- data.frame(
    sex = rep(c("F", "M"), each = 3), code = factor(rep(c("01", "02"), 3)), member = 1:6 > 2,
    wait = as.difftime(1:6, units = "hours")
  )
  groups <- hc_cut(hc_tree(x, "single", "gower"), 6)
  lines <- c("sex,code,member", "F,02,FALSE", "F,01,TRUE")
  read <- utils::read.csv(text = lines, colClasses = c(member = "character"))
  read$wait <- as.difftime(c(120, 180), units = "mins")
  best <- predict(groups, read, type = "detail")
  expect_equal(c(best$group, best$cost), c(2, 3, 0, 0))
  read$sex <- list("F", "M")
  expect_refusal(predict(groups, read), "text", "list")
  where <- data.frame(lat = c(50, 10), lon = c(10, 50))
  expect_message(tree <- hc_tree(where, "single", "haversine"), "\"lat\" as the latitude")
  expect_identical(predict(hc_cut(tree, 2), unname(as.matrix(where))), 1:2)
})

test_that("text that looks like numbers is never taken for them in silence", {
  x <- data.frame(code = c("1", "01", "1"), size = 1)
  expect_identical(c(dist(x, "hamming")), c(0.5, 0, 0.5))
  expect_refusal(dist(x, "gower"), "text", "`factor()`")
  expect_length(dist(iris[0, ], "gower"), 0)
  expect_refusal(hc_tree(diag(3)[, -1], "average", "jaccard", "sd"), "argument", "`scale")
})
