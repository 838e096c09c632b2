test_that("a forced engine either runs or is refused, in every metric and linkage", {
  withr::local_seed(1)
  for (metric in c(stats_metrics, angular_metrics, "braycurtis")) {
    euclidean <- metric %in% c("euclidean", angular_metrics)
    for (linkage in c(setdiff(all_linkages, if (!euclidean) geometric_linkages), "flexible")) {
      x <- abs(random_rows(30, if (metric %in% angular_metrics) 6 else pick(c(1, 6))))
      if (metric == "binary") x <- 1 * (random_rows(30, 12) > 0)
      ran <- lapply(all_engines, function(engine) {
        tryCatch(
          with_engine(engine, engines_used(quiet_tree(x, linkage, metric))),
          hclustkit_error_engine = function(error) NULL
        )
      })
      expect_identical(unlist(ran), engines_for(linkage, ncol(x), metric), info = metric)
    }
  }
  expect_refusal(with_engine("fast", hc_tree(1:9)), "engine", "hclustkit.engine")
})

test_that("the planner takes each engine where it is meant to", {
  withr::local_seed(2)
  used <- function(n, p, linkage = "ward.D2") engines_used(quiet_tree(random_rows(n, p), linkage))
  expect_identical(used(5000, 1), "line")
  expect_identical(used(5000, 2), "kd_tree")
  expect_identical(used(3000, 40), "centres")
  flat <- random_rows(20000, 2) %*% random_rows(2, 40)
  expect_identical(engines_used(quiet_tree(flat, "complete")), "kd_tree")
  expect_identical(used(3000, 40, "complete"), "passes")
  expect_identical(used(300, 40, "complete"), "stats")
  expect_identical(used(300, 40, "single"), "prim")
  expect_identical(used(2200, 40, "complete"), "stats")
  withr::local_options(hclustkit.memory = 1e6)
  expect_identical(used(2200, 40, "complete"), "passes")
  expect_silent(hc_tree(1:9))
})

test_that("a forced engine keeps the promise about ties", {
  x <- as.matrix(faithful)
  withr::local_options(hclustkit.engine = "kd_tree")
  expect_identical(engines_used(quiet_tree(x, "average")), c("kd_tree", "stats"))
  expect_same_tree(quiet_tree(x, "average"), stats_tree(x86_dist(x), "average"))
})
