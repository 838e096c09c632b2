install_missing(c("fastcluster", "quitefastmst", "Rfast"))
invisible(quitefastmst::omp_set_num_threads(threads))
begin_races("D. From data, many columns: hc_tree()")

for (x in list(normal_rows(20000, 10), normal_rows(20000, 50))) {
  for (linkage in c("ward.D2", "centroid", "median")) {
    peer <- list(hclust.vector = function() fastcluster::hclust.vector(x, sub(".D2", "", linkage)))
    race(paste0(size_text(x), ", ", linkage), fit_of(x, linkage), peer, 20, same_heights)
  }
}

for (x in list(normal_rows(50000, 10), normal_rows(20000, 50))) {
  peer <- list(quitefastmst = function() quitefastmst::mst_euclid(x))
  race(paste0(size_text(x), ", single"), fit_of(x, "single"), peer, 2, same_length)
}

x <- normal_rows(5000, 1000)
for (linkage in c("single", "average", "ward.D2")) {
  peer <- list("Rfast and fastcluster" = function() {
    fastcluster::hclust(as.dist(Rfast::Dist(x, parallel = TRUE)), linkage)
  })
  race(paste0(size_text(x), ", ", linkage), fit_of(x, linkage), peer, 5, same_merges)
}
