test_that("an interrupt stops dist() and hclust() and frees their memory", {
  skip_on_cran()
  skip_on_os("windows")
  expect_interruptible(function() matrix(rnorm(9e6), 9000), function(x) dist(x, "mink", p = 1.5))
  expect_interruptible(function() dist(rnorm(12000)) * 1e300, function(d) hclust(d, "centroid"), 1)
})

test_that("under a limit on memory, jobs that cannot fit are refused and R goes on", {
  skip_on_cran()
  skip_if_not(Sys.info()[["sysname"]] == "Linux")
  script <- withr::local_tempfile(lines = c(
    "refusal <- function(code) tryCatch(code, hclustkit_error_memory = conditionMessage)",
    "writeLines(refusal(hclustkit::dist(1:30000)))",
    "writeLines(refusal(hclustkit::hc_reorder(hclustkit::hc_tree(1:20000))))",
    "writeLines(format(hclustkit::hc_tree(c(0, 2, 5), 'single')$height))"
  ))
  rscript <- file.path(R.home("bin"), "Rscript")
  output <- system(paste("ulimit -v 2000000;", shQuote(rscript), shQuote(script)), intern = TRUE)
  expect_match(output[1], "3.6 GB", fixed = TRUE)
  expect_match(output[2], "3.2 GB", fixed = TRUE)
  expect_identical(output[3:4], c("2", "3"))
})

test_that("forked children work after the parent has used threads", {
  skip_on_os("windows")
  withr::local_seed(1)
  x <- random_rows(1500, 20)
  expected <- hclust(dist(x))$merge
  fit <- function(threads) with_machine(threads, FALSE, hclust(dist(x))$merge)
  expect_identical(parallel::mclapply(list(NULL, 2), fit, mc.cores = 2), list(expected, expected))
})

test_that("helper threads are reused, follow the option, and end when the package is unloaded", {
  skip_on_cran()
  skip_if_not(Sys.info()[["sysname"]] == "Linux")
  added <- callr::r(function() {
    x <- matrix(rnorm(3e4), 1500)
    after <- function(threads) {
      options(hclustkit.threads = threads)
      hclustkit::dist(x)
      # A thread that has been joined can stay listed for a moment.
      Sys.sleep(0.05)
      ps::ps_num_threads()
    }
    counts <- vapply(c(1, 4, 4, 2), after, 0L)
    unloadNamespace("hclustkit")
    Sys.sleep(0.05)
    c(counts[-1], ps::ps_num_threads()) - counts[1]
  })
  expect_identical(added, c(3L, 3L, 1L, 0L))
})

test_that("long work shows a progress bar only if asked, and leaves none open", {
  skip_on_cran()
  skip_on_os("windows")
  output <- function(progress) {
    log <- withr::local_tempfile()
    open_bars <- callr::r(function(progress) {
      options(hclustkit.progress = progress, hclustkit.threads = 1)
      x <- matrix(rnorm(6e6), 3000)
      setTimeLimit(elapsed = 2.6, transient = TRUE)
      try(hclustkit::dist(x, "minkowski", p = 1.5), silent = TRUE)
      cli::cli_progress_num()
    }, list(progress), stderr = log)
    expect_identical(open_bars, 0L)
    paste(readLines(log, warn = FALSE), collapse = "")
  }
  expect_match(output(TRUE), "Computing distances")
  expect_identical(output(FALSE), "")
})
