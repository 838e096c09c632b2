install_missing("mirai")
begin_races("F. Many columns, more rows than a matrix allows: hc_tree()")

in_passes <- function(x, note, linkage, distance = "euclidean", most = 5) {
  work <- paste0(size_text(x), note, ", ", linkage, ", ", distance)
  against(work, fit_of(x, linkage, distance), "one pass", pass_seconds(x, distance), 1 / most)
}

x <- normal_rows(1e5, 50)
for (linkage in c("average", "ward.D2")) {
  for (n in c(10000, 30000)) in_passes(x[seq_len(n), ], "", linkage)
}
most <- c(single = 0.25, ward.D2 = 0.4, complete = 1.5, average = 2)
for (linkage in linkages) in_passes(x, "", linkage, most = min(most[linkage], 5, na.rm = TRUE))
for (distance in c("manhattan", "cosine")) in_passes(x, "", "average", distance)
clustered <- clustered_rows(1e5, 50)
for (linkage in c("single", "average", "ward.D2")) in_passes(clustered, ", clustered", linkage)
low_rank <- low_rank_rows(1e5, 50)
in_passes(low_rank, ", low rank", "complete", "manhattan")
in_passes(low_rank, ", low rank", "median", "cosine")
in_passes(x + 1e4 * normal_rows(2, 50)[sample(2, 1e5, TRUE), ], ", far clumps", "centroid")
in_passes(x * exp(rnorm(1e5) / 2), ", hubs", "average", most = 3)

on_daemons <- function(n, linkage) {
  mirai::daemons(n)
  on.exit(mirai::daemons(0))
  mirai::collect_mirai(mirai::everywhere(options(hclustkit.threads = 1), .min = n))
  with_peak_memory(fit_of(x, linkage, workers = TRUE))
}
for (linkage in c("ward.D2", "average")) {
  one <- on_daemons(1, linkage)
  two <- on_daemons(2, linkage)
  stopifnot(identical(one$value$height, two$value$height))
  report(
    paste0("100,000 x 50, ", linkage, ", two one-thread daemons"), two$seconds, "one daemon",
    one$seconds, 1.7, two$megabytes
  )
}
