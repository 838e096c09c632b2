# Runs tasks here, or on mirai daemons. A task is run(job, task), where `run` names a function of
# this package and `job` is what all tasks share, which goes to each daemon once.

# On a daemon: the jobs that it has been sent, by id.
held_jobs <- new.env()

uses_workers <- function(workers) !is.null(workers) && !isFALSE(workers)

map_tasks <- function(tasks, run, job, workers, stage) {
  results <- vector("list", length(tasks))
  receive <- function(i, result) results[[i]] <<- result
  if (uses_workers(workers)) {
    farm <- open_farm(workers, job)
    on.exit(close_farm(farm))
    run_on_farm(farm, tasks, run, stage, receive)
  } else {
    tick <- progress_ticker(stage, length(tasks))
    for (i in seq_along(tasks)) {
      receive(i, get(run)(job, tasks[[i]]))
      tick(i)
    }
  }
  results
}

# What the core calls to have a pass over the pairs of `x` done in shares; see src/r_farm.h.
pass_scatterer <- function(farm) {
  function(pass, parts, receive) {
    daemons <- max(1L, daemon_count(farm))
    parts <- daemons * ceiling(parts / daemons)
    # The last parts of a matrix hold the largest clusters, and so the most work.
    tasks <- lapply(rev(seq_len(parts)), function(i) list(pass = pass, part = i, parts = parts))
    stage <- if (pass$length > 0L) "Finding neighbours" else "Computing distances"
    run_on_farm(
      farm, tasks, "run_share", stage, function(i, share) core_receive_share(receive, share)
    )
  }
}

run_share <- function(x, task) core_run_share(x, task$pass, task$part, task$parts)

open_farm <- function(workers, job) {
  if (!isTRUE(workers) && !is_string(workers)) {
    abort(
      "argument", "`workers` must be TRUE or the name of a mirai compute profile, not ",
      describe(workers), "."
    )
  }
  if (!requireNamespace("mirai", quietly = TRUE)) {
    abort("workers", "`workers` needs the package mirai. Install it.")
  }
  profile <- if (is_string(workers)) workers
  if (!mirai::daemons_set(.compute = profile)) {
    abort(
      "workers", "No daemons are set",
      if (!is.null(profile)) paste(" for the profile", quoted(profile)),
      ". Start some with `mirai::daemons()`."
    )
  }
  # The options that decide a result travel with the job.
  shared <- list(
    id = basename(tempfile("job")), version = getNamespaceVersion("hclustkit")[[1L]], job = job,
    options = list(
      hclustkit.memory = memory_budget(), hclustkit.test_engine = getOption("hclustkit.test_engine")
    )
  )
  list2env(list(profile = profile, shared = shared, sent = FALSE, pending = list()))
}

daemon_count <- function(farm) c(mirai::info(.compute = farm$profile)[["connections"]], 0L)[1L]

# Runs on a daemon, which may lack the package, so it calls nothing of ours before it has checked.
accept_job <- quote({
  version <- if (requireNamespace("hclustkit", quietly = TRUE)) {
    getNamespaceVersion("hclustkit")[[1L]]
  }
  if (identical(version, shared$version)) {
    assign(shared$id, shared, asNamespace("hclustkit")$held_jobs)
  }
  list(version = version)
})

check_daemon_version <- function(reply, farm) {
  if (!identical(reply$version, farm$shared$version)) {
    abort(
      "workers", "A daemon has ",
      if (is.null(reply$version)) "no hclustkit" else paste("hclustkit", reply$version),
      ". Install version ", farm$shared$version, " on every machine, and restart the daemons."
    )
  }
}

send_job <- function(farm) {
  if (farm$sent) {
    return(invisible())
  }
  wait_for(farm, function() daemon_count(farm) > 0L)
  daemons <- daemon_count(farm)
  farm$sent <- TRUE
  farm$pending <- mirai::everywhere(
    accept_job,
    .args = list(shared = farm$shared), .compute = farm$profile
  )
  wait_for(farm, function() !mirai::unresolved(farm$pending), fewest = daemons)
  for (reply in lapply(farm$pending, `[[`, "data")) {
    if (!mirai::is_error_value(reply)) check_daemon_version(reply, farm)
  }
}

# Waits until ready() is TRUE, unless there are too few daemons for five seconds on end.
wait_for <- function(farm, ready, fewest = 1L) {
  enough_at <- Sys.time()
  while (!ready()) {
    if (daemon_count(farm) >= fewest) enough_at <- Sys.time()
    if (difftime(Sys.time(), enough_at, units = "secs") > 5) {
      abort(
        "workers",
        "The daemons have died or are not connected. Restart them with `mirai::daemons()`."
      )
    }
    Sys.sleep(0.002)
  }
}

# On a daemon. Returns the task's `value` or its `error`, or neither if the job is not here.
run_held <- function(id, run, task) {
  shared <- held_jobs[[id]]
  if (is.null(shared)) {
    return(list())
  }
  old <- options(shared$options)
  on.exit(options(old))
  tryCatch(list(value = get(run)(shared$job, task)), error = function(error) list(error = error))
}

# A daemon that joined late has not had the job, so a task that finds none is sent again with it.
submit <- function(farm, run, task, with_job) {
  code <- quote(
    if (isNamespaceLoaded("hclustkit")) asNamespace("hclustkit")$run_held(id, run, task) else list()
  )
  arguments <- list(id = farm$shared$id, run = run, task = task)
  if (with_job) {
    code <- bquote(
      if (identical((reply <- .(accept_job))$version, shared$version)) {
        .(code)
      } else {
        list(refused = reply)
      }
    )
    arguments$shared <- farm$shared
  }
  mirai::mirai(code, .args = arguments, .compute = farm$profile)
}

# Calls receive(i, result) for each task, in the order in which they finish.
run_on_farm <- function(farm, tasks, run, stage, receive) {
  send_job(farm)
  tick <- progress_ticker(stage, length(tasks))
  waiting <- seq_along(tasks)
  running <- integer()
  failures <- integer(length(tasks))
  with_job <- logical(length(tasks))
  farm$pending <- list()
  while (length(waiting) || length(running)) {
    # Only a few are out at a time, so that their results do not pile up in memory.
    for (i in utils::head(waiting, max(0L, daemon_count(farm) + 1L - length(running)))) {
      farm$pending <- c(farm$pending, list(submit(farm, run, tasks[[i]], with_job[i])))
      running <- c(running, i)
      waiting <- waiting[-1L]
    }
    finished <- function() which(!vapply(farm$pending, mirai::unresolved, NA))
    wait_for(farm, function() {
      tick(length(tasks) - length(waiting) - length(running))
      length(finished()) > 0L
    })
    slot <- finished()[1L]
    i <- running[slot]
    reply <- farm$pending[[slot]]$data
    farm$pending[[slot]] <- NULL
    running <- running[-slot]
    if (mirai::is_error_value(reply)) {
      failures[i] <- failures[i] + 1L
      if (failures[i] == 3L) {
        abort(
          "workers", "A task failed on the daemons three times: ", as.character(reply),
          ". They may lack the memory for it."
        )
      }
      waiting <- c(i, waiting)
    } else if (!length(reply)) {
      with_job[i] <- TRUE
      waiting <- c(i, waiting)
    } else {
      if (!is.null(reply$refused)) check_daemon_version(reply$refused, farm)
      if (!is.null(reply$error)) stop(reply$error)
      receive(i, reply$value)
    }
  }
}

# Cancels what is outstanding, and has the daemons let go of the job.
close_farm <- function(farm) {
  if (length(farm$pending)) mirai::stop_mirai(farm$pending)
  if (farm$sent && daemon_count(farm) > 0L) {
    release <- quote(if (isNamespaceLoaded("hclustkit")) {
      rm(
        list = intersect(id, names(asNamespace("hclustkit")$held_jobs)),
        envir = asNamespace("hclustkit")$held_jobs
      )
    })
    replies <- mirai::everywhere(
      release,
      .args = list(id = farm$shared$id), .compute = farm$profile
    )
    # `mirai::daemons(0)` can block on a reply that is in flight. Busy daemons are not waited for.
    for (try in 1:100) if (mirai::unresolved(replies)) Sys.sleep(0.002)
  }
}
