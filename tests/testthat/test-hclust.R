test_that("the points 0, 2 and 5 merge at the heights worked by hand", {
  second <- c(single = 3, complete = 5, average = 4, ward.D2 = sqrt(64 / 3))
  for (linkage in names(second)) {
    expect_equal(hclust(dist(c(0, 2, 5)), linkage)$height, c(2, second[[linkage]]))
    expect_equal(hclust(dist(c(0, 20, 50)), linkage)$height, 10 * c(2, second[[linkage]]))
  }
})

test_that("the whole object is that of stats", {
  d <- dist(USArrests)
  for (linkage in all_linkages) {
    theirs <- with(list(hclust = stats::hclust), hclust(d, linkage))
    expect_equal(hclust(d, linkage), theirs, tolerance = 1e-12)
  }
  expect_identical(hclust(d, "ave")$method, "average")
  expect_message(tree <- hclust(d, "ward"), class = "hclustkit_message_ward")
  expect_identical(tree$method, "ward.D")
})

test_that("the plain steps that stand in for stats on other processors are those of stats", {
  skip_if(stats_fuses)
  expect_for_seeds(1:400, function(seed) {
    n <- pick(2:45)
    d <- stats::dist(random_rows(n, pick(1:4), pick(c(shapes, "answers", "answers", "rounded"))))
    linkage <- pick(all_linkages)
    members <- if (seed %% 4 == 0) sample(5, n, TRUE)
    same_tree(plain_hclust(d, linkage, members), stats::hclust(d, linkage, members), 0)
  })
})

test_that("small inputs, most of them tied, give the tree of stats", {
  expect_for_seeds(1:4000, function(seed) {
    n <- pick(2:45)
    d <- stats::dist(random_rows(n, pick(1:4), pick(c(shapes, "answers", "answers", "rounded"))))
    linkage <- pick(all_linkages)
    members <- if (seed %% 4 == 0) sample(5, n, TRUE)
    same_tree(hclust(d, linkage, members), x86_hclust(d, linkage, members))
  })
})

test_that("neighbour passes give the tree of stats, or hand ties to the stats engine", {
  expect_for_seeds(1:1500, function(seed) {
    n <- pick(5:150)
    d <- stats::dist(random_rows(n, pick(c(1:3, 20)), pick(c(shapes, rep("normal", 5)))))
    # A single tie, anywhere among the distances.
    if (seed %% 3 == 0) d[order(d)[pick(1:n)]] <- sort(d)[pick(1:n)]
    linkage <- pick(reducible_linkages)
    members <- if (seed %% 4 == 0) sample(5, n, TRUE)
    same_tree(
      with_passes(linkage, hclust(d, linkage, members)), x86_hclust(d, linkage, members)
    )
  })
})

test_that("distances that are not a metric, or are negative, give the tree of stats", {
  expect_for_seeds(1:600, function(seed) {
    n <- pick(3:60)
    values <- list(sample(4, n^2, TRUE), runif(n^2), rnorm(n^2))[[seed %% 3 + 1]]
    d <- as.dist(matrix(values, n))
    linkage <- pick(all_linkages)
    ours <- with_engine(pick(engines_for(linkage)), suppressWarnings(hclust(d, linkage)))
    same_tree(ours, x86_hclust(d, linkage))
  })
})

test_that("inputs large enough for blocks, compaction and threads give the tree of stats", {
  withr::local_seed(1)
  withr::local_options(hclustkit.threads = 2)
  for (shape in c("normal", "answers", "rounded")) {
    d <- dist(random_rows(if (shape == "normal") 3300 else 1900, 4, shape))
    for (linkage in all_linkages) expect_same_tree(hclust(d, linkage), x86_hclust(d, linkage))
  }
})

test_that("many identical objects give the tree of stats, even if one distance disagrees", {
  expect_for_seeds(1:400, function(seed) {
    n <- pick(201:330)
    kinds <- random_rows(pick(c(1, 2, 30, 120, 200)), 3, pick(c("normal", "answers")))
    d <- stats::dist(kinds[sample(nrow(kinds), n, TRUE), , drop = FALSE])
    if (seed %% 2 == 0) d[pick(seq_along(d))] <- pick(c(0, -1, 0.01, 1, 50))
    linkage <- pick(c("single", "complete", "mcquitty", "median", all_linkages))
    members <- if (seed %% 5 == 0) sample(5, n, TRUE)
    same_tree(hclust(d, linkage, members), x86_hclust(d, linkage, members))
  })
})

test_that("a distance among identical objects that is missing or infinite names its rows", {
  d <- as.matrix(dist(rep(c(0, 1, 5), each = 100)))
  gappy <- replace(d, cbind(250, 130), NA)
  expect_refusal(hclust(as.dist(gappy)), "missing_distance", "\"130\" and \"250\"")
  apart <- replace(d, d > 0, Inf)
  expect_refusal(hclust(as.dist(apart), "median"), "infinite_distance", "\"1\" and \"101\"")
})

test_that("the call is recorded as stats records it, however it is written", {
  d <- dist(USArrests)
  calls <- expression(
    hclust(d), hclust(d, "single"), hclust(d = d, method = "single"), hclust(d, meth = "single"),
    hclust(method = "single", d), hclust(d, , NULL), hclust(d, ), hclust(d, members = 1:50),
    lapply(list(d), hclust, "single")[[1]], (function(...) hclust(...))(d, "single")
  )
  for (call in calls) {
    theirs <- eval(call, list(hclust = stats::hclust))
    expect_identical(eval(call)[c("call", "method")], theirs[c("call", "method")])
  }
})

test_that("every vector width and thread count gives the same bits", {
  withr::local_seed(2)
  for (shape in c("normal", "answers")) {
    d <- dist(random_rows(2700, 5, shape))
    for (linkage in all_linkages) expect_same_bits_everywhere(function() hclust(d, linkage))
  }
})

test_that("the merge checker accepts our trees and rejects a wrong one", {
  withr::local_seed(3)
  for (shape in shapes) {
    d <- dist(random_rows(40, 3, shape))
    for (linkage in reducible_linkages) {
      expect_true(merges_are_closest(hclust(d, linkage), d, linkage))
    }
  }
  d <- dist(random_rows(40, 3))
  expect_false(merges_are_closest(hclust(d, "average"), d, "mcquitty"))
})

test_that("ties fall as in stats", {
  expect_identical(cutree(hclust(dist(c(0, 4, 2, 3))), 2), c(1L, 2L, 1L, 2L))
  d <- structure(c(3, 2, 2, 5, 1, 5), Size = 4L, class = "dist")
  expect_identical(hclust(d, "single")$merge[1:2, ], rbind(c(-2L, -4L), c(-1L, -3L)))
})

test_that("heights do not dip from rounding", {
  tree <- hclust(as.dist(matrix(0.7, 4, 4)), "average")
  expect_false(is.unsorted(tree$height))
  expect_length(unique(cutree(tree, h = 0.5)), 4)
})

test_that("huge and infinite distances give the right tree", {
  for (far in c(.Machine$double.xmax, Inf)) {
    d <- dist(c(0, 1, 10, 12))
    d[d > 5] <- far
    for (linkage in c("single", "complete", "average", "mcquitty")) {
      expect_identical(hclust(d, linkage)$height, c(1, 2, far))
    }
    expect_identical(hclust(d, "ward.D2")$height, c(1, 2, Inf))
  }
  apart <- as.dist(matrix(Inf, 4, 4))
  expect_identical(hclust(apart, "average")$height, rep(Inf, 3))
  expect_refusal(hclust(apart, "centroid"), "infinite_distance", "rows 1 and 2")
})

test_that("scaling the distances by any amount scales the heights", {
  withr::local_seed(4)
  d <- dist(random_rows(30, 3))
  for (linkage in all_linkages) {
    for (factor in c(1e-300, 1e-170, 1e170, 1e306)) {
      expected <- x86_hclust(d, linkage)
      expected$height <- expected$height * factor
      expect_same_tree(hclust(d * factor, linkage), expected)
      expect_same_tree(with_passes(linkage, hclust(d * factor, linkage)), expected)
    }
  }
})

test_that("bad input is refused with its cause", {
  d <- dist(c(a = 0, b = 2, c = 5))
  expect_refusal(hclust(d, members = c(-1, 1, 1)), "weights", "row \"a\"")
  expect_refusal(hclust(d, members = c(1, 0, NA)), "weights", "rows \"b\" and \"c\"")
  expect_refusal(hclust(d, members = 1:2), "weights", "each of the 3 objects")
  expect_refusal(hclust(as.matrix(d)), "dist", "as.dist()")
  expect_refusal(hclust(USArrests), "dist", "hc_tree()")
  expect_refusal(hclust(structure(1:4, Size = 3L)), "dist", "has 4")
  expect_refusal(hclust(structure(1:2, Size = 3L)), "dist", "has 2")
  expect_refusal(hclust(dist(1)), "too_few", "n >= 2")
  expect_refusal(hclust(d, "m"), "argument", "\"mcquitty\"")
  expect_refusal(hclust(d, NULL), "argument", "`method`")
  expect_refusal(withr::with_options(list(hclustkit.threads = 0), hclust(d)), "threads", "option")
})

test_that("a missing distance is named, whichever engine meets it", {
  d <- dist(rbind("{a}" = c(1, NA), b = c(NA, 2), c = c(3, 3)))
  expect_refusal(hclust(d), "missing_distance", "rows \"{a}\" and \"b\"")
  withr::local_seed(5)
  m <- as.matrix(dist(random_rows(200, 2)))
  for (value in c(NA, -Inf)) {
    m[150, 70] <- value
    for (linkage in all_linkages) {
      expect_refusal(
        with_passes(linkage, hclust(as.dist(m), linkage)), "missing_distance", "\"70\" and \"150\""
      )
    }
  }
})

test_that("Ward warns about a metric that is not Euclidean, and gives the tree of stats", {
  d <- dist(USArrests, "manhattan")
  expect_warning(tree <- hclust(d, "ward.D2"), class = "hclustkit_warning_geometry")
  expect_same_tree(tree, x86_hclust(d, "ward.D2"))
  expect_no_warning(hclust(dist(USArrests, "mantegna"), "ward.D2"))
})

test_that("Ward's warning follows the distances, and not only the name that they carry", {
  r <- cor(sp500_px)
  warns <- function(d, linkage = "ward.D2") {
    inherits(tryCatch(hclust(d, linkage), warning = identity), "hclustkit_warning_geometry")
  }
  correlation <- dist(t(sp500_px), "pearson")
  expect_true(
    all(warns(as.dist(-r)), warns(as.dist(-r), "ward.D"), warns(correlation), warns(eurodist))
  )
  expect_false(any(
    warns(sqrt(2 * correlation)), warns(sqrt(dist(mtcars > 3, "binary"))),
    warns(as.dist(sqrt(1 - r))),
    warns(correlation, "ward.D"), warns(as.dist(as.matrix(dist(USArrests)))^2, "ward.D")
  ))
})

test_that("a `Size` may have a class, as in stats", {
  d <- structure(dist(c(0, 2, 5, 9)), Size = I(4L))
  expect_same_tree(hclust(d), x86_hclust(d))
})

test_that("the caller's distances are left alone", {
  d <- dist(USArrests)
  before <- d + 0
  hclust(d, "ward.D2")
  expect_identical(d, before)
})
