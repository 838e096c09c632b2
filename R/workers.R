# Runs tasks here, or on mirai daemons. A task is run(job, task), where `run` names a function of
# this package and `job` is what all tasks share, which goes to each daemon once.

# The daemons are the user's, and may be busy. Everything sent to them is therefore an ordinary
# task: mirai::everywhere() would make them all wait for the slowest.

# On a daemon: the job that it was last sent, by id.
held_jobs <- new.env()

uses_workers <- function(workers) !is.null(workers) && !isFALSE(workers)

# Each result is replaced by then(result), in the order of the tasks and as soon as that allows.
map_tasks <- function(tasks, run, job, workers, stage, then = identity) {
  results <- vector("list", length(tasks))
  done <- 0L
  receive <- function(i, result) {
    results[[i]] <<- result
    while (done < length(tasks) && !is.null(results[[done + 1L]])) {
      done <<- done + 1L
      results[[done]] <<- then(results[[done]])
    }
  }
  if (uses_workers(workers)) {
    pool <- open_pool(workers, job)
    on.exit(close_pool(pool))
    run_on_pool(pool, tasks, run, stage, receive)
  } else {
    tick <- progress_ticker(stage, length(tasks))
    for (i in seq_along(tasks)) {
      receive(i, get(run)(job, tasks[[i]]))
      tick(i)
    }
  }
  results
}

# What the core calls to have a pass over the pairs of `x` done in shares; see src/r_workers.h.
pass_scatterer <- function(pool) {
  function(pass, parts, receive) {
    wait_for(pool, function() daemon_count(pool) > 0L)
    daemons <- max(1L, daemon_count(pool))
    parts <- daemons * ceiling(parts / daemons)
    # The last parts of a matrix hold the largest clusters, and so the most work.
    tasks <- lapply(rev(seq_len(parts)), function(i) list(pass = pass, part = i, parts = parts))
    stage <- if (pass$length > 0L) "Finding neighbours" else "Computing distances"
    run_on_pool(
      pool, tasks, "run_share", stage, function(i, share) core_receive_share(receive, share)
    )
  }
}

run_share <- function(x, task) core_run_share(x, task$pass, task$part, task$parts, rownames(x))

open_pool <- function(workers, job) {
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
    job = job,
    options = list(
      hclustkit.memory = memory_budget(), hclustkit.engine = getOption("hclustkit.engine")
    )
  )
  list2env(list(
    profile = profile, url = mirai::status(profile)$daemons[1L], shared = shared,
    id = basename(tempfile("job")), version = getNamespaceVersion("hclustkit")[[1L]],
    pending = list(), holders = character(), seen = FALSE, announced = FALSE
  ))
}

# With `sync = TRUE` the session itself is the one daemon.
daemon_count <- function(pool) {
  count <- if (startsWith(pool$url, "inproc:")) {
    1L
  } else {
    c(mirai::info(pool$profile)[["connections"]], 0L)[1L]
  }
  pool$seen <- pool$seen || count > 0L
  count
}

# Runs on a daemon, which may lack the package, so it calls nothing of ours before it has checked.
# An interrupt can be lost while the package loads, so a task that had to load it is sent again.
task_code <- quote(
  if (!isNamespaceLoaded("hclustkit")) {
    if (requireNamespace("hclustkit", quietly = TRUE)) list() else list(refused = "no hclustkit")
  } else if (getNamespaceVersion("hclustkit") != version) {
    list(refused = paste("hclustkit", getNamespaceVersion("hclustkit")))
  } else {
    asNamespace("hclustkit")$run_held(id, shared, run, task)
  }
)

daemon_name <- function() paste(Sys.info()[["nodename"]], Sys.getpid())

# On a daemon. Returns nothing if the job is not here; otherwise the name of the `daemon`, and the
# task's `value` or its `error`. A task that brings the job only leaves it here, since an interrupt
# can also be lost while it is unpacked. That frees any job whose release never arrived.
run_held <- function(id, shared, run, task) {
  if (!is.null(shared)) {
    release_job()
    held_jobs[[id]] <- shared
    return(list(daemon = daemon_name()))
  }
  shared <- held_jobs[[id]]
  if (is.null(shared)) {
    return(list())
  }
  old <- options(shared$options)
  on.exit(options(old))
  reply <- tryCatch(list(value = get(run)(shared$job, task)), error = function(e) list(error = e))
  c(reply, daemon = daemon_name())
}

# On a daemon.
release_job <- function(id = names(held_jobs)) {
  rm(list = intersect(id, names(held_jobs)), envir = held_jobs)
  daemon_name()
}

# Waits until ready() is TRUE. Daemons that have yet to connect, as from a queue, are waited for
# without limit.
wait_for <- function(pool, ready) {
  connected_at <- Sys.time()
  while (!ready()) {
    if (daemon_count(pool) > 0L) connected_at <- Sys.time()
    waited <- as.double(Sys.time() - connected_at, units = "secs")
    if (waited > 5 && have_died(pool)) {
      abort("workers", "The daemons have died. Restart them with `mirai::daemons()`.")
    }
    if (waited > 2 && !pool$announced && !have_died(pool)) {
      inform("workers", "Waiting for a daemon to connect. Interrupt to stop.")
      pool$announced <- TRUE
    }
    Sys.sleep(if (waited > 1) 0.05 else 0.002)
  }
}

# None is connected, but one has been: during this call, or at any time if they run on this machine.
have_died <- function(pool) {
  pool$seen ||
    (isTRUE(mirai::info(pool$profile)[["cumulative"]] > 0L) && grepl("^(abstract|ipc):", pool$url))
}

# A task is sent with the job only after it has come to a daemon that lacked it.
submit <- function(pool, run, task, with_job) {
  arguments <- list(
    id = pool$id, version = pool$version, shared = if (with_job) pool$shared, run = run, task = task
  )
  mirai::mirai(task_code, .args = arguments, .compute = pool$profile)
}

# Calls receive(i, result) for each task, in the order in which they finish.
run_on_pool <- function(pool, tasks, run, stage, receive) {
  tick <- progress_ticker(stage, length(tasks))
  waiting <- seq_along(tasks)
  running <- integer()
  failures <- integer(length(tasks))
  with_job <- logical(length(tasks))
  while (length(waiting) || length(running)) {
    # Only a few are out at a time, so that their results do not pile up in memory.
    for (i in utils::head(waiting, max(0L, daemon_count(pool) + 1L - length(running)))) {
      pool$pending <- c(pool$pending, list(submit(pool, run, tasks[[i]], with_job[i])))
      running <- c(running, i)
      waiting <- waiting[-1L]
    }
    finished <- function() which(!vapply(pool$pending, mirai::unresolved, NA))
    wait_for(pool, function() {
      tick(length(tasks) - length(waiting) - length(running))
      length(finished()) > 0L || (length(waiting) && daemon_count(pool) >= length(running))
    })
    for (slot in utils::head(finished(), 1L)) {
      i <- running[slot]
      reply <- pool$pending[[slot]]$data
      pool$pending[[slot]] <- NULL
      running <- running[-slot]
      failures[i] <- failures[i] + mirai::is_error_value(reply)
      check_reply(reply, failures[i], pool)
      with_job[i] <- !length(reply)
      if ("value" %in% names(reply)) receive(i, reply$value) else waiting <- c(i, waiting)
    }
  }
}

check_reply <- function(reply, failures, pool) {
  if (failures == 3L) {
    abort(
      "workers", "A task failed on the daemons three times: ", as.character(reply),
      ". They may lack the memory for it."
    )
  }
  if (mirai::is_error_value(reply)) {
    return(invisible())
  }
  if (!is.null(reply$refused)) {
    abort(
      "workers", "A daemon has ", reply$refused, ". Install version ", pool$version,
      " on every machine, and restart the daemons."
    )
  }
  pool$holders <- union(pool$holders, reply$daemon)
  if (!is.null(reply$error)) stop(`$<-`(reply$error, "call", user_call()))
}

# Cancels what is outstanding, and has the daemons let go of the job. A task cannot be aimed at one
# daemon, so each release holds its own for a moment, which sends the next to another.
close_pool <- function(pool) {
  if (length(pool$pending)) mirai::stop_mirai(pool$pending)
  release <- quote({
    Sys.sleep(0.005)
    if (isNamespaceLoaded("hclustkit")) asNamespace("hclustkit")$release_job(id)
  })
  # A cancelled task may have left the job on any daemon.
  released <- character()
  unknown <- function() length(pool$pending) && length(released) < daemon_count(pool)
  # A holder may also have died, or have taken up a long task of the user's.
  deadline <- Sys.time() + 1
  while ((!all(pool$holders %in% released) || unknown()) && Sys.time() < deadline) {
    replies <- lapply(seq_len(daemon_count(pool)), function(i) {
      mirai::mirai(release, .args = list(id = pool$id), .compute = pool$profile)
    })
    while (any(vapply(replies, mirai::unresolved, NA)) && Sys.time() < deadline) Sys.sleep(0.002)
    released <- union(released, unlist(Filter(is_string, lapply(replies, `[[`, "data"))))
  }
}
