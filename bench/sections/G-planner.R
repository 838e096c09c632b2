cat(
  "\n## G. The planner\n",
  "\nEach cell is the planned engine's time over the best engine's; the target is 1.5 or less.\n"
)
columns <- c(1, 2, 3, 5, 8, 12, 20)
engines <- c("stats", "prim", "passes", "centres", "kd_tree", "line")

# An engine that takes longer than `most` seconds cannot be the best, so it is stopped. One that
# does not apply is an error too.
time_within <- function(run, most) {
  setTimeLimit(elapsed = most + 0.05, transient = TRUE)
  on.exit(setTimeLimit())
  first <- tryCatch(seconds_for(run, 1), error = function(error) Inf)
  setTimeLimit()
  if (first > 0.1) first else min(replicate(3, seconds_for(run, ceiling(0.003 / first))))
}

cell <- function(n, p, linkage) {
  # Beyond this, every engine takes from ten seconds to hours.
  if (n * 2^min(p, 10) > 3e7) {
    return("")
  }
  run <- fit_of(normal_rows(n, p), linkage)
  planned <- time_within(run, 60)
  usable <- engines[c(n <= 10000, n <= 10000, n <= 1e5, n <= 1e5, TRUE, p == 1)]
  best <- min(
    planned,
    vapply(
      usable,
      function(engine) time_within(with_option("hclustkit.engine", engine, run), planned), 0
    )
  )
  paste0(
    sprintf("%.1f", planned / best), if (planned > 1.5 * best) " **missed**", " (",
    time_text(planned), ")"
  )
}

for (linkage in c("single", "complete", "ward.D2", "centroid")) {
  cat("\n")
  do.call(print_header, as.list(c(linkage, paste("x", columns))))
  for (n in 10^(2:6)) {
    print_row(
      format(n, big.mark = ",", scientific = FALSE),
      vapply(columns, cell, "", n = n, linkage = linkage)
    )
  }
}
