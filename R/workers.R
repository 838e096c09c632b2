uses_workers <- function(workers) !is.null(workers) && !isFALSE(workers)

map_tasks <- function(tasks, run, job, workers, stage) {
  lapply(tasks, function(task) get(run)(job, task))
}
