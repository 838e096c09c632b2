# Rows of very unequal length, on which one cluster takes in the others one by one.
star_rows <- function(n, p) random_rows(n, p) * exp(rnorm(n))

test_that("in little memory, every linkage and metric gives the tree of a whole matrix", {
  expect_for_seeds(1:300, function(seed) {
    n <- pick(10:500)
    x <- if (seed %% 2 == 0) star_rows(n, 30) else random_rows(n, pick(c(4, 30)))
    linkage <- pick(all_linkages)
    metric <- pick(
      c("euclidean", "cosine", "pearson", if (!linkage %in% geometric_linkages) "manhattan")
    )
    weights <- if (seed %% 3 == 0) runif(n, 0.5, 4)
    fit <- function() hc_tree(x, linkage, metric, "none", weights)
    ours <- with_room_for(pick(c(2, 10, n %/% 3)), linkage, fit(), metric)
    same_tree(ours, with_engine("stats", fit()), 1e-9)
  })
})

test_that("ties, offsets and near-duplicates still give closest pairs", {
  expect_for_seeds(1:200, function(seed) {
    x <- random_rows(pick(10:160), pick(c(3, 20)), pick(shapes))
    linkage <- pick(all_linkages)
    is_exact(with_room_for(pick(c(2, 20)), linkage, quiet_tree(x, linkage)), dist(x), linkage)
  })
})

test_that("centres keep the digits of tight clumps, near-duplicates and nearly parallel rows", {
  expect_for_seeds(1:120, function(seed) {
    n <- pick(20:150)
    x <- switch(seed %% 3 + 1,
      random_rows(n, 20, "clumps"),
      random_rows(n, 20, "duplicated") + 1e-7 * random_rows(n, 20),
      random_rows(n, 20) + 1e4
    )
    linkage <- pick(c("ward.D2", "centroid", "median", "average", "mcquitty"))
    metric <- if (linkage %in% geometric_linkages) "euclidean" else "cosine"
    weights <- if (seed %% 2 == 0) sample(4, n, TRUE)
    tree <- with_room_for(2, linkage, quiet_tree(x, linkage, metric, weights = weights), metric)
    is_exact(tree, dist(x, metric), linkage, weights)
  })
})

test_that("a cluster that grows one by one gives its first members next to no weight", {
  # Under mcquitty, 1,200 halvings take a weight below the least double.
  x <- diag(1300) * (1:1300)^2
  fit <- function() hc_tree(x, "mcquitty", "manhattan", "none")
  expect_same_tree(with_room_for(20, "mcquitty", fit()), with_engine("stats", fit()), 1e-10)
})

test_that("every vector width and thread count gives the same bits", {
  withr::local_seed(1)
  for (x in list(random_rows(1200, 12, "answers"), star_rows(1200, 40))) {
    for (linkage in all_linkages) {
      expect_same_bits_everywhere(function() with_room_for(300, linkage, quiet_tree(x, linkage)))
    }
  }
})

test_that("the memory that a fit takes follows the budget", {
  skip_on_cran()
  skip_if_not(file.exists("/proc/self/status"))
  peak_bytes <- function(budget) {
    callr::r(args = list(budget), function(budget) {
      peak <- function() {
        1024 * as.double(
          gsub("\\D", "", grep("VmHWM", readLines("/proc/self/status"), value = TRUE))
        )
      }
      options(hclustkit.memory = budget)
      set.seed(1)
      x <- matrix(runif(8000 * 30), ncol = 30)
      hclustkit::hc_tree(x[1:9, ])
      before <- peak()
      hclustkit::hc_tree(x, "average", "canberra")
      peak() - before
    })
  }
  # All distances take 256 MB. The allowance is for the copies of the data and the tree.
  expect_lt(peak_bytes(2e7), 2e7 + 2e7)
  expect_gt(peak_bytes(2e9), 1e8)
})

test_that("a small budget changes no tree", {
  withr::local_seed(2)
  x <- random_rows(2500, 30)
  for (linkage in c("average", "median")) {
    expect_same_tree(
      withr::with_options(list(hclustkit.memory = 1e6), hc_tree(x, linkage)), hc_tree(x, linkage),
      1e-10
    )
  }
  expect_refusal(
    withr::with_options(list(hclustkit.memory = "2GB"), hc_tree(x)), "argument", "hclustkit.memory"
  )
})

test_that("up to 2,000 rows, ties fall as in stats whatever the budget", {
  expect_for_seeds(1:10, function(seed) {
    x <- random_rows(600, 2)
    x <- rbind(x, cbind(c(100, 150, 200), 0))[sample(603), ]
    tree <- withr::with_options(list(hclustkit.memory = 100), quiet_tree(x, "average"))
    same_tree(tree, x86_hclust(x86_dist(x), "average"))
  })
})

test_that("the merge checker notices a merge that comes too early", {
  d <- dist(c(0, 1, 10, 12))
  tree <- hclust(d, "average")
  expect_true(is_exact(tree, d, "average"))
  tree$merge[1:2, ] <- tree$merge[2:1, ]
  tree$height[1:2] <- tree$height[2:1]
  expect_false(is_exact(tree, d, "average"))
})

test_that("real returns give the tree of stats in the engines for wide data", {
  returns <- diff(log(as.matrix(sp500_close)))
  returns <- returns[, colSums(is.na(returns)) == 0]
  # A row is a hundred days of one stock. Calm stocks are hubs.
  x <- matrix(returns[1:500, ], ncol = 100, byrow = TRUE)
  expect_gt(nrow(x), 2100)
  for (distance in c("euclidean", "pearson")) {
    for (linkage in all_linkages) {
      expected <- with_engine("stats", quiet_tree(x, linkage, distance))
      ours <- with_room_for(700, linkage, quiet_tree(x, linkage, distance), distance)
      expect_same_tree(ours, expected, 1e-10)
    }
  }
})

test_that("complete linkage on long rows finds the farthest pairs, under ties and with hubs", {
  expect_for_seeds(1:40, function(seed) {
    n <- pick(50:400)
    x <- if (seed %% 2 == 0) star_rows(n, 100) else random_rows(n, 100, pick(shapes))
    metric <- pick(c("euclidean", "manhattan"))
    tree <- with_room_for(pick(c(3, 30, n)), "complete", quiet_tree(x, "complete", metric))
    is_exact(tree, dist(x, metric), "complete")
  })
})

test_that("series with a missing day keep to the budget, or say that they cannot", {
  withr::local_seed(3)
  x <- replace(random_rows(70, 2100), c(1, 500), NA)
  whole <- hc_series(x, distance = "pearson")
  withr::local_options(hclustkit.memory = 1e6)
  expect_identical(engines_used(tree <- hc_series(x, distance = "pearson")), "passes")
  expect_same_tree(tree, whole, 1e-10)
  expect_refusal(hc_series(x, "centroid"), "budget", "hclustkit.memory")
})
