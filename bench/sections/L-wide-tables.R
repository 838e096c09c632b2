# Tables too large for any other route, against the time of our own dist() on all their pairs.
source("bench/real-tables.R", local = TRUE)
begin_races("L. Wide tables: hc_tree()")

# `most` holds the passes that each "linkage distance" may take.
in_passes <- function(name, x, most) {
  part <- x[seq_len(5000), ]
  pass <- time_of(function() dist(part)) * choose(nrow(x), 2) / choose(nrow(part), 2)
  for (method in names(most)) {
    how <- c(strsplit(method, " ")[[1]], "euclidean")
    work <- paste0(name, ", ", size_text(x), ": ", method)
    against(work, fit_of(x, how[1], how[2]), "one pass", pass, 1 / most[[method]])
  }
}

in_passes("Genes", real_tables$Genes(), c(
  single = 0.3, ward.D2 = 0.5, "average pearson" = 0.5, centroid = NA, complete = 0.8, average = 1.1
))
fashion <- real_tables$Fashion()
in_passes("Fashion", fashion, c(
  single = 0.08, ward.D2 = 0.08, "average cosine" = 0.1, centroid = NA, complete = 0.3, average = 1
))

# The shapes of single-cell data: counts of many genes, and the principal components of many cells.
components <- predict(stats::prcomp(fashion[1:3000, ], rank. = 50), fashion)
rm(fashion)
jittered <- components[rep_len(seq_len(70000), 5e5), ] + 40 * normal_rows(5e5, 50)
in_passes("Components", unname(jittered), c(ward.D2 = NA))
rm(jittered)
types <- exp(normal_rows(20, 8000) - 2 + rep(rnorm(8000), each = 20))
counts <- types[sample(20, 30000, TRUE), ] * exp(rnorm(30000) / 3)
counts[] <- log1p(rpois(length(counts), counts))
in_passes("Counts", counts, c(ward.D2 = NA))
