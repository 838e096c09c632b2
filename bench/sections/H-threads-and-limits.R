install_missing("callr")
cat(
  "\n## H. Threads\n\nThe last column is two threads' time over one's",
  "while two other processes keep both cores busy.\n\n"
)
print_header("Work", "One thread", "Two threads", "Gain", "On a busy machine (1.5 or less)")

narrow <- normal_rows(3e5, 2)
wide <- normal_rows(8000, 50)
few <- wide[1:600, ]
d <- dist(wide[, 1:10])
groups <- hc_cut(hc_series(normal_rows(500, 300)), 10)
jobs <- list(
  "dist, 600 x 50, 100 times" = function() for (i in 1:100) dist(few),
  "dist, 8,000 x 50" = function() dist(wide),
  "hclust, 8,000, average" = function() hclust(d, "average"),
  "hclust, 8,000, centroid" = function() hclust(d, "centroid"),
  "hc_tree, 300,000 x 2, single" = fit_of(narrow, "single"),
  "hc_tree, 300,000 x 2, ward.D2" = fit_of(narrow, "ward.D2"),
  "hc_tree, 300,000 x 2, centroid" = fit_of(narrow, "centroid"),
  "hc_tree, 8,000 x 50, ward.D2" = fit_of(wide, "ward.D2"),
  "hc_tree, 8,000 x 50, average" = fit_of(wide, "average"),
  "hc_stability, 300 x 500" = function() hc_stability(groups, 100)
)
by_threads <- function(run) {
  runs <- lapply(1:2, function(n) with_option("hclustkit.threads", n, run))
  median_seconds(runs, c(0.2, 0.2))
}
idle <- vapply(jobs, by_threads, numeric(2))
others <- replicate(2, callr::r_bg(function() while (Sys.time() < Inf) NULL))
busy <- vapply(jobs, by_threads, numeric(2))
for (other in others) other$kill()
for (job in names(jobs)) {
  slowdown <- busy[2, job] / busy[1, job]
  verdict <- paste0(signif(slowdown, 2), if (slowdown > 1.5) " **missed**")
  print_row(
    job, time_text(idle[1, job]), time_text(idle[2, job]), signif(idle[1, job] / idle[2, job], 2),
    verdict
  )
}

cat("\n## H. Distance from the limits\n\n")
d <- dist(normal_rows(15000, 10))
# The threads read the distances once, and do next to nothing with them.
reading <- time_of(function() hclustkit:::core_all_finite(d))
print_header(
  "hclust, 15,000 x 10", "Time", paste0("Reads of the input, at ", time_text(reading), " each")
)
for (linkage in c("single", "average", "centroid")) {
  seconds <- time_of(function() hclust(d, linkage))
  print_row(linkage, time_text(seconds), signif(seconds / reading, 2))
}

cat("\n")
print_header(
  "Kernel", "Billion pair-columns a second, a core", "Additions for each", "Share of the peak"
)
# Additions bound these kernels. The benchmark machine does two vectors of them a cycle, at 3.2 GHz.
kernel_row <- function(name, x, run, additions, lanes) {
  rate <- choose(nrow(x), 2) * ncol(x) / time_of(run) / threads
  share <- paste0(round(100 * rate * additions / (2 * lanes * 3.2e9)), "%")
  print_row(paste0(name, ", ", size_text(x)), signif(rate / 1e9, 3), additions, share)
}
x <- normal_rows(3000, 500)
for (metric in c("euclidean", "manhattan", "cosine")) {
  kernel_row(metric, x, function() dist(x, metric), if (metric == "cosine") 1 else 2, 4)
}
x <- normal_rows(15000, 500)
kernel_row("bounds, in a single-linkage fit", x, fit_of(x, "single"), 1, 8)
