install_missing(c("callr", "fastcluster", "genieclust", "hclust1d", "quitefastmst"))
invisible(quitefastmst::omp_set_num_threads(threads))
begin_races("C. From data, few columns: hc_tree()")

# Q, the time of quitefastmst, is also the yardstick for the linkages that no peer does in this
# time.
for (x in list(normal_rows(1e6, 2), normal_rows(2e5, 5))) {
  spanning_tree <- list(quitefastmst = function() quitefastmst::mst_euclid(x))
  race(paste0(size_text(x), ", single"), fit_of(x, "single"), spanning_tree, 2, same_length)
  genie <- list(genieclust = function() genieclust::gclust(x, gini_threshold = 1))
  race(paste0(size_text(x), ", single"), fit_of(x, "single"), genie, NA, same_heights)
  targets <- if (ncol(x) == 2) {
    c(ward.D2 = 1, complete = 3, centroid = 4, median = 4)
  } else {
    c(ward.D2 = 1.5, complete = 3)
  }
  q <- time_of(spanning_tree[[1]])
  for (linkage in names(targets)) {
    against(paste0(size_text(x), ", ", linkage), fit_of(x, linkage), "Q", q, 1 / targets[[linkage]])
  }
}

for (x in list(normal_rows(1e5, 2), normal_rows(1e5, 5))) {
  against(
    paste0(size_text(x), ", average"), fit_of(x, "average"), "one pass", pass_seconds(x), 1 / 1.5
  )
}

x <- normal_rows(20000, 2)
by_fastcluster <- list(hclust.vector = function() fastcluster::hclust.vector(x, "ward"))
race("20,000 x 2, ward.D2", fit_of(x, "ward.D2"), by_fastcluster, 150, same_merges)

x <- rnorm(1e6)
for (linkage in c("single", "complete", "average", "mcquitty")) {
  peer <- list(hclust1d = function() hclust1d::hclust1d(x, method = linkage))
  race(paste("1,000,000 x 1,", linkage), fit_of(x, linkage), peer, 2, same_heights)
}

fast_linkages <- c("single", "complete", "ward.D2", "centroid")
for (linkage in fast_linkages) {
  against(
    paste("1,000,000 x 2,", linkage), fit_of(normal_rows(1e6, 2), linkage), "a tenth of the rows",
    time_of(fit_of(normal_rows(1e5, 2), linkage)), 1 / 15
  )
}

for (linkage in fast_linkages) {
  megabytes <- callr::r(function(linkage) {
    source("bench/harness.R")
    library(hclustkit)
    run <- fit_of(normal_rows(1e6, 2), linkage)
    with_peak_memory(run)$megabytes
  }, list(linkage))
  verdict <- paste0("400 MB", if (isTRUE(megabytes > 400)) " **missed**")
  print_row(
    paste0("1,000,000 x 2, ", linkage, ", memory in a new process"), "", "", "", "", verdict,
    round(megabytes)
  )
}

n <- 250000
shapes <- list(
  identical = matrix(1, n, 2),
  duplicates = round(normal_rows(n, 2), 2),
  grid = as.matrix(expand.grid(1:500, 1:500)) + 0,
  line = outer(rnorm(n), c(1, 2)),
  "heavy tails" = matrix(rcauchy(2 * n), n),
  clumps = 1e-6 * normal_rows(n, 2) + 1e6 * normal_rows(50, 2)[sample(50, n, TRUE), ],
  "widening gaps" = outer(cumsum(as.double(seq_len(n))), c(1, 1)),
  outlier = rbind(normal_rows(n - 1, 2), 1e15)
)
for (linkage in fast_linkages) {
  normal <- time_of(fit_of(normal_rows(n, 2), linkage))
  seconds <- vapply(shapes, function(x) time_of(fit_of(x, linkage)), 0)
  worst <- which.max(seconds)
  report(
    paste0("250,000 x 2, ", linkage, ", worst of 8 shapes: ", names(worst)), seconds[[worst]],
    "normal data", normal, 1 / 3
  )
}
