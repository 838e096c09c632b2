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

test_that("an interrupt stops the removal of factors", {
  skip_on_cran()
  skip_on_os("windows")
  expect_interruptible(
    function() replace(matrix(rnorm(6e6), 4000), seq(1, 4e6, 4001), NA),
    function(x) hc_series(x[, 1:1000], remove = x[, 1001:1500]), 1
  )
})

test_that("the room for a job respects the limits of a container", {
  root <- withr::local_tempdir()
  write <- function(...) {
    for (name in ...names()) {
      dir.create(dirname(file.path(root, name)), FALSE, TRUE)
      writeLines(list(...)[[name]], file.path(root, name))
    }
  }
  expect_identical(cgroup_room(root), c(memory = Inf, swap = Inf, both = Inf))
  # Version 2, with the limit on an enclosing group, as under Slurm and Kubernetes.
  write(
    "proc/self/cgroup" = "0::/job/step", "sys/fs/cgroup/job/step/memory.max" = "max",
    "sys/fs/cgroup/job/memory.max" = "4000000000",
    "sys/fs/cgroup/job/memory.current" = "3900000000",
    "sys/fs/cgroup/job/memory.stat" = c("anon 1", "inactive_file 100000000"),
    "sys/fs/cgroup/job/memory.swap.max" = "0"
  )
  expect_identical(cgroup_room(root), c(memory = 2e8, swap = 0, both = Inf))
  skip_if_not(ps::ps_is_supported())
  expect_identical(spare_bytes("Linux", root), 2e8)
  expect_gt(spare_bytes("Darwin", root), ps::ps_disk_usage(root)$available)
  # Version 1, where a container sees its own group at the top.
  write(
    "proc/self/cgroup" = c("5:cpu:/", "4:memory:/docker/abc"),
    "sys/fs/cgroup/memory/memory.limit_in_bytes" = "400000000",
    "sys/fs/cgroup/memory/memory.usage_in_bytes" = "100000000",
    "sys/fs/cgroup/memory/memory.memsw.limit_in_bytes" = "400000000",
    "sys/fs/cgroup/memory/memory.memsw.usage_in_bytes" = "150000000"
  )
  expect_identical(spare_bytes("Linux", root), 2.5e8)
})
