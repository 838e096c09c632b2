# Starts `work` in a new R process, interrupts it, and returns the seconds that it took to stop, its
# growth in memory, and whether the next call was right.
interrupt_during <- function(prepare, work, delay = 0.3) {
  ready <- withr::local_tempfile()
  job <- callr::r_bg(function(prepare, work, ready) {
    library(hclustkit)
    set.seed(1)
    input <- prepare()
    memory <- function() {
      gc()
      ps::ps_memory_info()[["rss"]]
    }
    before <- memory()
    stopped <- tryCatch(
      {
        file.create(ready)
        repeat work(input)
      },
      interrupt = function(condition) Sys.time()
    )
    list(stopped = stopped, growth = memory() - before, heights = hclust(dist(c(0, 2, 5)))$height)
  }, list(detached(prepare), detached(work), ready))
  withr::defer(job$kill())
  while (job$is_alive() && !file.exists(ready)) Sys.sleep(0.02)
  Sys.sleep(delay)
  sent <- Sys.time()
  job$interrupt()
  job$wait(20000)
  result <- job$get_result()
  result$seconds <- as.double(result$stopped - sent, units = "secs")
  result
}

detached <- function(f) `environment<-`(utils::removeSource(f), globalenv())

expect_interruptible <- function(prepare, work, ...) {
  result <- interrupt_during(prepare, work, ...)
  # Each job would run for many seconds. The promise is half a second on an idle machine.
  expect_lt(result$seconds, 3)
  expect_lt(result$growth, 150e6)
  expect_identical(result$heights, c(2, 5))
}
