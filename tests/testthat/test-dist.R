test_that("the whole object is that of stats", {
  inputs <- list(
    USArrests, as.matrix(mtcars), c(a = 1, b = 4), 1:5, iris[1:4], matrix(c(TRUE, FALSE), 3, 2),
    matrix(0, 0, 2), matrix(0, 1, 2), matrix(0, 3, 0), table(mtcars$cyl, mtcars$gear), ts(1:4),
    matrix(c("1", "2", "4", "8"), 2), data.frame(a = c(1, 2), b = c(NA, NA))
  )
  theirs <- function(x, ...) {
    dist <- stats::dist
    list(dist(x), dist(x, "mink", TRUE, TRUE, p = 3))
  }
  for (x in inputs) expect_equal(list(dist(x), dist(x, "mink", TRUE, TRUE, p = 3)), theirs(x))
})

test_that("abbreviations keep the meaning they have in stats", {
  x <- as.matrix(USArrests[1:3, ])
  for (name in c("e", "eucl", "euclidian", "euclidi", "man", "max", "c", "b", "mi")) {
    expect_identical(attr(dist(x, name), "method"), attr(stats::dist(x, name), "method"))
  }
  expect_identical(attr(dist(x, "cos"), "method"), "cosine")
  expect_identical(attr(dist(x, "Pearson"), "method"), "pearson")
  expect_refusal(dist(x, "ma"), "argument", "\"mantegna\"")
})

test_that("the six metrics of stats give its bits, with any missing or infinite values", {
  expect_for_seeds(1:3000, function(seed) {
    x <- random_rows(pick(2:40), pick(1:12), pick(shapes))
    odd <- list(NA, c(NA, NaN, Inf, -Inf, 0), c(0, 1e-310, 1e308, -1e308))[[seed %% 3 + 1]]
    x <- with_gaps(x, pick(c(0, 0.05, 0.5)), odd)
    metric <- pick(stats_metrics)
    p <- pick(c(0.5, 1, 1.5, 2, 3, 4, 7))
    narrow <- seed %% 2 == 0
    suppressWarnings(has_stats_values(
      with_machine(1, narrow, dist(x, metric, p = p)), stats::dist(x, metric, p = p)
    ))
  })
})

test_that("on every processor, products and sums are rounded apart, column by column", {
  expect_for_seeds(1:100, function(seed) {
    x <- random_rows(pick(2:40), pick(1:30), pick(shapes))
    squares <- lapply(seq_len(ncol(x)), function(j) outer(x[, j], x[, j], "-")^2)
    identical(c(dist(x)), c(as.dist(sqrt(Reduce(`+`, squares)))))
  })
})

test_that("inputs that span tiles and threads give the bits of stats", {
  withr::local_seed(1)
  for (x in list(random_rows(1100, 7), with_gaps(random_rows(600, 40, "rounded"), 0.002))) {
    for (metric in stats_metrics) {
      expect_true(has_stats_values(dist(x, metric, p = 3), stats::dist(x, metric, p = 3)))
    }
  }
})

test_that("Minkowski's table of powers gives the bits of stats", {
  expect_for_seeds(1:60, function(seed) {
    p <- pick(c(1, 2, 30))
    x <- random_rows(ceiling(700 / sqrt(p)), p, pick(shapes)) * 10^pick(-6:6)
    power <- pick(c(0.1, 0.25, 0.5, 1.5, 3, 3, 4, 15.9, runif(3, 0, 8)))
    has_stats_values(dist(x, "minkowski", p = power), stats::dist(x, "minkowski", p = power))
  })
})

test_that("correlation distances agree with cor(), pairwise where values are missing", {
  expect_for_seeds(1:400, function(seed) {
    x <- with_gaps(
      random_rows(pick(2:30), pick(14:40), pick(c("normal", "answers"))), pick(0:3) / 10
    )
    method <- pick(c("pearson", "spearman"))
    r <- suppressWarnings(cor(t(x), method = method, use = "pairwise.complete.obs"))
    r[tcrossprod(!is.na(x)) < 3] <- NA
    isTRUE(all.equal(c(dist(x, method)), c(as.dist(1 - r)), tolerance = 1e-12))
  })
})

test_that("cosine and Mantegna distances follow their formulas", {
  withr::local_seed(2)
  x <- with_gaps(random_rows(20, 9), 0.1)
  cosine <- function(i, j) {
    both <- !is.na(x[i, ] + x[j, ])
    1 - sum(x[i, both] * x[j, both]) / sqrt(sum(x[i, both]^2) * sum(x[j, both]^2))
  }
  expect_equal(c(dist(x, "cosine")), c(as.dist(outer(1:20, 1:20, Vectorize(cosine)))))
  expect_equal(c(dist(x, "mantegna")), sqrt(2 * c(dist(x, "pearson"))))
})

test_that("angles are right for parallel rows, large offsets and extreme sizes", {
  expect_lt(dist(rbind(c(1, 2, 4), 1.1 * c(1, 2, 4)), "mantegna")[1], 1e-14)
  expect_equal(dist(rbind(c(1, 0), c(1, 1e-9)), "cosine")[1] / 5e-19, 1)
  expect_identical(dist(rbind(c(1, 2, 4), -c(1, 2, 4)), "spearman")[1] <= 2, TRUE)
  x <- rbind(c(1, 2, 4, 3), c(2, 1, 5, 9), c(0, 7, NA, 1))
  for (changed in list(x + 1e12, x * 1e300, x * 1e-300)) {
    expect_equal(c(dist(changed, "pearson")), c(dist(x, "pearson")), tolerance = 1e-12)
  }
})

test_that("two rows that share two columns have no correlation", {
  x <- rbind(c(1, 2, 5, 3, NA, NA), c(NA, NA, 1, 2, 7, 4))
  for (metric in c("pearson", "spearman", "mantegna")) {
    expect_identical(dist(x, metric)[1], NA_real_)
  }
})

test_that("every vector width and thread count gives the same bits", {
  withr::local_seed(3)
  for (x in list(random_rows(400, 21), with_gaps(random_rows(400, 21), 0.01))) {
    for (metric in c(stats_metrics, "cosine", "pearson", "spearman", "mantegna")) {
      expect_same_bits_everywhere(function() dist(x, metric, p = 3))
    }
  }
})

test_that("large offsets cost no digits", {
  expect_identical(hclust(dist(1.7e9 + c(0, 10, 1, 12)), "single")$height, c(1, 2, 9))
})

test_that("bad input is refused with its cause", {
  expect_refusal(dist(data.frame(id = c("a", "b"), x = 1:2)), "text", "Column \"id\"")
  expect_refusal(dist(iris), "text", "Column \"Species\"")
  expect_refusal(dist(data.frame(x = c("1,5", "3%"))), "text", "numbers read as text")
  expect_refusal(dist(data.frame(day = Sys.Date() + 1:2, x = 1:2)), "text", "Column \"day\"")
  expect_refusal(dist(letters), "text", "\"a\"")
  expect_refusal(dist(NULL), "input", "numeric matrix")
  expect_refusal(dist(1:3, "minkowski", p = -1), "argument", "`p`")
  expect_refusal(dist(rbind(a = 1:3, b = 0.1), "pearson"), "constant_row", "row \"b\"")
  expect_refusal(dist(rbind(a = 1:3, b = 0), "cosine"), "constant_row", "row \"b\"")
  expect_refusal(dist(rbind(a = 1:3, b = c(1, Inf, 2)), "pearson"), "infinite", "row \"b\"")
  expect_warning(dist(rbind(1:3, c(1, Inf, 2)), "binary"), class = "hclustkit_warning_infinite")
})

test_that("a result that cannot fit is refused with its size", {
  expect_refusal(dist(seq_len(3e6)), "memory", "36 TB")
})

test_that("a pair without gaps has the same bits whatever other rows lack", {
  x <- withr::with_seed(4, random_rows(20, 6, "clumps"))
  for (metric in c("cosine", "pearson")) {
    expect_identical(
      c(as.dist(as.matrix(dist(replace(x, 1, NA), metric))[-1, -1])), c(dist(x[-1, ], metric))
    )
  }
  expect_identical(hclust(dist(x, factor("manhattan")), factor("average"))$method, "average")
})

test_that("Spearman's distance is that of cor() for rows of any length, tied, equal or reversed", {
  withr::local_seed(9)
  for (p in c(63, 64, 65, 252, 2039, 2040, 2041)) {
    rising <- seq_len(p)
    halves <- rising > p / 2
    # Every fourth pair of columns holds the extreme ranks, which tests one lane's sum.
    lopsided <- order(order(((rising - 1) %/% 2) %% 4 == 0))
    x <- unname(rbind(
      random_rows(7, p), round(random_rows(5, p)), rising, rising, -rising, halves, halves,
      lopsided,
      lopsided, replace(rising, 1:2, 2:1)
    ))
    expected <- as.dist(1 - cor(t(x), method = "spearman"))
    expect_lt(max(abs(dist(x, "spearman") - expected)), 1e-13)
    expect_identical(as.matrix(dist(x, "spearman"))[13, 14], 0)
    expect_same_bits_everywhere(function() dist(x, "spearman"))
  }
  repeated <- random_rows(40, 80)[sample(40, 120, TRUE), ]
  tree <- with_engine("passes", quiet_tree(repeated, "average", "spearman"))
  expect_true(is_exact(tree, dist(repeated, "spearman"), "average"))
})

test_that("Bray-Curtis is the summed difference over the summed amount, on shared columns", {
  x <- withr::with_seed(1, matrix(rpois(70 * 19, 2) * runif(70 * 19), 70))
  x[cbind(1:9, 1:9)] <- NA
  expected <- utils::combn(70, 2, function(pair) {
    both <- x[pair, colSums(is.na(x[pair, ])) == 0]
    sum(abs(both[1, ] - both[2, ])) / sum(both)
  })
  expect_equal(c(dist(x, "braycurtis")), c(expected))
  expect_same_bits_everywhere(function() dist(x, "braycurtis"))
  for (engine in engines_for("average")) {
    tree <- with_engine(engine, quiet_tree(x, "average", "braycurtis"))
    expect_true(is_exact(tree, dist(x, "braycurtis"), "average"))
  }
  expect_identical(attr(dist(x, "b"), "method"), "binary")
  expect_refusal(dist(rbind(a = 1:2, b = c(1, -1)), "braycurtis"), "negative", "\"b\"")
  empty <- rbind(a = c(0, 0), b = 1:2, c = c(0, 0))
  expect_identical(c(dist(empty, "braycurtis")), c(1, NA, 1))
  expect_refusal(
    with_engine("passes", quiet_tree(empty, "average", "braycurtis")), "missing_distance", "\"c\""
  )
})

test_that("Spearman's distance is that of cor() for few or many missing values, at any length", {
  withr::local_seed(1)
  for (p in c(7, 64, 300, 2600, 32001)) {
    x <- matrix(rnorm(8 * p), 8)
    x[3:5, ] <- round(2 * x[3:5, ])
    x[c(2, 3), sample(p, 2)] <- NA
    x[c(4, 6), seq_len(p %/% 4)] <- NA
    x[7, sample(p, min(48, p %/% 5))] <- NA
    expected <- 1 - cor(t(x), method = "spearman", use = "pairwise.complete.obs")
    expect_equal(c(dist(x, "spearman")), expected[lower.tri(expected)], tolerance = 1e-12)
    expect_same_bits_everywhere(function() dist(x, "spearman"))
  }
})

test_that("angles on shared columns are those of cor(), whichever rows are incomplete", {
  withr::local_seed(4)
  for (share in c(0.002, 0.03, 0.5)) {
    x <- rbind(random_rows(30, 230), round(3 * random_rows(25, 230)))[sample(55), ]
    x <- with_gaps(x + 40, share)
    for (method in c("pearson", "spearman")) {
      expected <- 1 - cor(t(x), method = method, use = "pairwise.complete.obs")
      found <- dist(x, method)
      expect_equal(c(found), expected[lower.tri(expected)], tolerance = 1e-12)
      # A pair's bits do not depend on the other rows.
      expect_identical(c(dist(x[c(50, 9), ], method)), as.matrix(found)[9, 50])
    }
  }
})
