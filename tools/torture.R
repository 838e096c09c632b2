# Calls the bindings with a garbage collection at every allocation, and compares the results.
# Usage, from the repository's root, with the package installed: Rscript tools/torture.R
library(hclustkit, warn.conflicts = FALSE)
core <- asNamespace("hclustkit")

# Record the first calls that ordinary use makes, so that only the bindings run under torture.
calls <- list()
record <- function(name, frame) {
  if (sum(names(calls) == name) < 2) {
    calls <<- c(calls, stats::setNames(list(mget(names(formals(core[[name]])), frame)), name))
  }
}
# The handle that core_receive_share() takes is valid only during a fit, which calls it below.
bindings <- setdiff(
  ls(core, pattern = "^core_"),
  c("core_set_default_threads", "core_stop_threads", "core_receive_share")
)
for (name in bindings) {
  suppressMessages(
    trace(name, bquote(.(record)(.(name), environment())), where = core, print = FALSE)
  )
}

set.seed(1)
x <- matrix(rnorm(360), 30, dimnames = list(NULL, letters[1:12]))
options(hclustkit.test_engine = 2L, hclustkit.memory = 1500)
scatter <- function(pass, parts, receive) {
  core$core_receive_share(receive, core$core_run_share(x, pass, 1L, 1L))
}
for (linkage in c(4L, 8L)) core$core_fit_rows(x, 1L, 2, linkage, NULL, 1500, NULL, scatter)
rows <- hc_cut(hc_tree(x, "centroid", "cosine"), 3)
series <- hc_cut(hc_series(x, remove = "market"), 3)
invisible(list(
  summary(rows), predict(rows, x), hc_peers(rows, 1), hc_choose_k(rows$tree), hc_reorder(rows$tree),
  hc_cophenetic(rows$tree), hc_compare(rows$tree, dist(x)), hc_stability(series, 2),
  hc_stability(hc_cut(hc_tree(dist(x)), 2), 1), hc_roll(x, 2, 20, margin = 0),
  hc_cut(hclust(dist(x)), h = 4), hc_from_scipy(hc_to_scipy(rows$tree)),
  hc_tree(data.frame(a = c(1L, 1L, 3L), b = c(1, 2.5, 2))), core$core_draw_days(9L, 2, 1L),
  try(dist(rbind(1:3, 1), "pearson"), silent = TRUE)
))
for (name in bindings) suppressMessages(untrace(name, where = core))

missed <- setdiff(bindings, names(calls))
if (length(missed)) stop("Not exercised: ", toString(missed))
for (i in seq_along(calls)) {
  run <- function() {
    tryCatch(do.call(core[[names(calls)[i]]], calls[[i]], quote = TRUE), hclustkit_error = class)
  }
  expected <- run()
  # Wording an error allocates thousands of times, so that gets every hundredth collection.
  gctorture2(if (is.character(expected)) 100 else 1)
  result <- run()
  gctorture2(0)
  if (!identical(result, expected)) stop(names(calls)[i], " differs under gctorture")
}
cat("bindings:", length(calls), "calls agree\n")
