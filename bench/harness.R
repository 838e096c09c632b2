# Timing, memory and inputs for every section.

normal_rows <- function(n, p) matrix(rnorm(n * p), n, p)

size_text <- function(x) paste(format(dim(x), big.mark = ",", trim = TRUE), collapse = " x ")

# Megabytes that `run()` adds at its peak to the memory of this process. Linux only. Small
# amounts can come from memory that the process already holds, so they are not reported.
with_peak_memory <- function(run) {
  field <- function(name) {
    line <- grep(name, readLines("/proc/self/status"), value = TRUE)
    as.double(gsub("[^0-9]", "", line)) * 1024 / 1e6
  }
  gc()
  linux <- file.exists("/proc/self/clear_refs")
  if (linux) cat("5", file = "/proc/self/clear_refs")
  before <- if (linux) field("VmRSS")
  value <- NULL
  seconds <- seconds_for(function() value <<- run(), 1)
  list(value = value, seconds = seconds, megabytes = if (linux) field("VmHWM") - before else NA)
}

seconds_for <- function(run, calls) {
  # Working out `calls` may itself run the function, which must not be timed.
  force(calls)
  start <- Sys.time()
  for (call in seq_len(calls)) run()
  as.double(Sys.time() - start, units = "secs") / calls
}

# The median time of each function over interleaved repeats. `first` holds the time of one call of
# each. Quick calls are timed in batches, and one that takes over five seconds is not run again.
median_seconds <- function(runs, first) {
  repeats <- if (max(first) < 0.2) 9 else 3
  times <- replicate(repeats, mapply(function(run, once) {
    if (once > 5) {
      return(once)
    }
    # For all sides or none: whoever follows a collection has to fetch memory from the system.
    if (max(first) > 0.2) gc()
    seconds_for(run, ceiling(0.03 / min(once, if (once < 0.03) seconds_for(run, 3))))
  }, runs, first))
  apply(matrix(times, length(runs)), 1, median)
}

# One row of the table: `ours` against the fastest of `peers`, a named list of functions.
# `agree(ours, theirs)` is checked before anything is timed.
race <- function(work, ours, peers, target, agree) {
  own <- with_peak_memory(ours)
  theirs <- NULL
  first <- vapply(names(peers), function(name) {
    seconds <- seconds_for(function() theirs <<- peers[[name]](), 1)
    if (isTRUE(agree(own$value, theirs))) seconds else Inf
  }, 0)
  if (all(first == Inf)) stop(work, ": the result differs from that of every peer")
  if (any(first == Inf)) {
    message(work, ": left out for another result: ", toString(names(which(first == Inf))))
  }
  own$value <- theirs <- NULL
  # A peer that is far behind another cannot be the fastest.
  near <- first < 2 * min(first) + 0.01
  seconds <- median_seconds(c(ours, peers[near]), c(own$seconds, first[near]))
  best <- which.min(seconds[-1])
  report(work, seconds[1], names(peers)[near][best], seconds[-1][best], target, own$megabytes)
}

time_text <- function(seconds) {
  unit <- findInterval(seconds, c(1e-3, 1)) + 1
  paste(signif(seconds * c(1e6, 1e3, 1)[unit], 3), c("us", "ms", "s")[unit])
}

print_row <- function(...) cat("|", paste(c(...), collapse = " | "), "|\n")

print_header <- function(...) {
  print_row(...)
  print_row(rep("---", ...length()))
}

begin_races <- function(title) {
  cat("\n##", title, "\n\n")
  print_header("Work", "hclustkit", "Against", "Its time", "Ratio", "Target", "Peak MB")
}

# The ratio is the other's time over ours, and the target is the least that it should be.
report <- function(work, seconds, peer, peer_seconds, target, megabytes = NA) {
  ratio <- peer_seconds / seconds
  verdict <- paste0(signif(target, 2), if (isTRUE(ratio < target)) " **missed**")
  print_row(
    work, time_text(seconds), peer, time_text(peer_seconds), signif(ratio, 3),
    if (is.na(target)) "" else verdict, if (isTRUE(megabytes > 100)) round(megabytes) else ""
  )
}

same_heights <- function(ours, theirs) all.equal(sort(ours$height), sort(theirs$height))

same_merges <- function(ours, theirs) {
  identical(ours$merge, theirs$merge) && isTRUE(all.equal(ours$height, theirs$height))
}

with_option <- function(name, value, run) {
  function() {
    old <- options(stats::setNames(list(value), name))
    on.exit(options(old))
    run()
  }
}

linkages <- c(
  "single", "complete", "average", "mcquitty", "ward.D", "ward.D2", "centroid", "median"
)

clustered_rows <- function(n, p) normal_rows(n, p) + 3 * normal_rows(40, p)[sample(40, n, TRUE), ]

low_rank_rows <- function(n, p) normal_rows(n, 5) %*% normal_rows(5, p) + 0.1 * normal_rows(n, p)

# The seconds for one pass over all pairs of rows, at the better of the rates of dist() and
# predict().
pass_seconds <- function(x, distance = "euclidean") {
  part <- x[seq_len(10000), ]
  groups <- hc_cut(hc_tree(part, "single", distance, "none"), 1)
  choose(nrow(x), 2) * min(
    time_of(function() predict(groups, part, "average")) / 10000^2,
    time_of(function() dist(part, distance)) / choose(10000, 2)
  )
}

# A row of the table for work that has no peer in R, against a yardstick in seconds.
against <- function(work, ours, yardstick, seconds, target) {
  own <- with_peak_memory(ours)
  time <- median_seconds(list(ours), own$seconds)
  report(work, time, yardstick, seconds, target, own$megabytes)
  invisible(time)
}

time_of <- function(run) median_seconds(list(run), seconds_for(run, 1))

fit_of <- function(x, linkage, ...) {
  force(x)
  function() hc_tree(x, linkage, ..., scale = "none")
}

# The length of the spanning tree is the sum of the heights under single linkage.
same_length <- function(tree, mst) all.equal(sum(tree$height), sum(mst$mst.dist))
