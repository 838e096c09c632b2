# What the C++ core asks of R while it runs.

progress <- new.env()

progress_wanted <- function() isTRUE(getOption("hclustkit.progress", interactive()))

# One bar for each stage of the work, so that its estimate of the time left is its own.
show_progress <- function(stage, fraction) {
  if (!progress_wanted()) {
    return(invisible())
  }
  if (!identical(progress$stage, stage) || fraction < progress$fraction) {
    close_progress()
    progress$stage <- stage
    progress$start <- fraction
    progress$id <- cli::cli_progress_bar(
      stage,
      total = 1000, current = FALSE, auto_terminate = FALSE, .auto_close = FALSE, .envir = progress
    )
  }
  first <- is.null(progress$fraction)
  progress$fraction <- fraction
  done <- (fraction - progress$start) / max(1 - progress$start, 1e-9)
  cli::cli_progress_update(id = progress$id, set = 1000 * done, force = first, .envir = progress)
}

# For a loop in R: a function to call with the number of steps done. The bar closes with the caller.
progress_ticker <- function(stage, total, frame = parent.frame()) {
  if (!progress_wanted()) {
    return(function(done) NULL)
  }
  id <- cli::cli_progress_bar(
    stage,
    total = total, current = FALSE, auto_terminate = FALSE, .envir = frame
  )
  function(done) cli::cli_progress_update(id = id, set = done)
}

close_progress <- function() {
  if (!is.null(progress$id)) cli::cli_progress_done(progress$id)
  progress$id <- progress$stage <- progress$fraction <- NULL
}
