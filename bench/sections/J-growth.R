install_missing(c("fastcluster", "quitefastmst"))
invisible(quitefastmst::omp_set_num_threads(threads))

# Each line ends at the most rows that it can take in a few seconds.
contenders <- list(
  "stats, Ward" = list(function(x) stats::hclust(stats::dist(x), "ward.D2"), 10000),
  "fastcluster, Ward" = list(function(x) fastcluster::hclust.vector(x, "ward"), 20000),
  "hclustkit, Ward" = list(hc_tree, 1e6),
  "quitefastmst, single" = list(quitefastmst::mst_euclid, 1e6),
  "hclustkit, single" = list(function(x) hc_tree(x, "single"), 1e6)
)
rows <- round(10^seq(2, 6, 0.5))
seconds <- sapply(contenders, function(contender) {
  vapply(rows, function(n) {
    x <- normal_rows(n, 2)
    if (n > contender[[2]]) NA else time_of(function() contender[[1]](x))
  }, 0)
})

png("bench/growth.png", 1100, 620, res = 130)
par(mar = c(4, 5, 1, 1), las = 1)
colours <- c("grey40", "#E69F00", "#0072B2", "#009E73", "#56B4E9")
matplot(
  rows, seconds,
  type = "o", log = "xy", pch = c(15, 17, 19, 4, 1), lty = c(1, 1, 1, 2, 2), lwd = 2,
  col = colours, axes = FALSE, xlab = "Rows of two columns", ylab = ""
)
axis(1, 10^(2:6), format(10^(2:6), big.mark = ",", scientific = FALSE, trim = TRUE))
axis(2, 10^(-4:0), time_text(10^(-4:0)))
legend(
  "bottomright", names(contenders),
  pch = c(15, 17, 19, 4, 1), lty = c(1, 1, 1, 2, 2), lwd = 2,
  col = colours, bty = "n"
)
invisible(dev.off())
cat("\n## J. Time against rows\n\n![Time against rows](bench/growth.png)\n")
