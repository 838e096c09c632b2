install_missing(c("parallelDist", "Rfast"))
begin_races("B. dist()")

same_values <- function(ours, theirs) {
  places <- round(seq(1, length(ours), length.out = 1e5))
  if (is.matrix(theirs)) theirs <- theirs[lower.tri(theirs)]
  all.equal(ours[places], theirs[places])
}

peers_for <- function(x, metric, p) {
  peers <- list(
    stats = function() stats::dist(x, metric, p = p),
    parallelDist = function() parallelDist::parDist(x, metric, p = p, threads = threads),
    # With threads, only Rfast's square result is right.
    Rfast = function() Rfast::Dist(x, metric, p = p, parallel = TRUE),
    "Rfast, serial" = function() Rfast::Dist(x, metric, p = p, result = "vector")
  )
  # Only stats handles missing values. Rfast has no binary distance, and its cosine is a similarity.
  in_rfast <- !anyNA(x) && !metric %in% c("binary", "cosine")
  peers[c(metric != "cosine", !anyNA(x), in_rfast, in_rfast)]
}

race_metric <- function(x, metric, target, note = "", p = 2) {
  race(
    paste0(size_text(x), ", ", metric, note), function() dist(x, metric, p = p),
    peers_for(x, metric, p), target, same_values
  )
}

with_gaps <- function(x) replace(x, runif(length(x)) < 0.05, NA)

race_metric(normal_rows(10000, 10), "euclidean", 4)
race_metric(normal_rows(4000, 100), "euclidean", 5)
race_metric(normal_rows(1500, 1250), "euclidean", 5)

x <- normal_rows(4000, 100)
for (metric in c("maximum", "manhattan", "cosine")) race_metric(x, metric, 3)
race_metric(abs(x), "canberra", 3)
race_metric((x > 0) + 0, "binary", 3)
for (p in c(3, 1.5, 1.7)) race_metric(x[1:1500, ], "minkowski", 3, paste(", p =", p), p)
for (metric in c("euclidean", "maximum", "manhattan", "canberra", "binary")) {
  race_metric(with_gaps(x), metric, 3, ", 5% NA")
}

race_correlation <- function(x, metric, target, note = "") {
  use <- if (anyNA(x)) "pairwise.complete.obs" else "everything"
  method <- if (metric == "spearman") "spearman" else "pearson"
  by_column <- t(x)
  from_r <- function(r) as.dist(if (metric == "mantegna") sqrt(2 * (1 - r)) else 1 - r)
  race(
    paste0(size_text(x), ", ", metric, note), function() dist(x, metric),
    list("cor()" = function() cor(by_column, use = use, method = method)), target,
    function(ours, r) same_values(ours, from_r(r))
  )
}

wide <- normal_rows(3000, 1250)
race_correlation(wide, "pearson", 30)
race_correlation(with_gaps(wide), "pearson", 10, ", 5% NA")
for (metric in c("spearman", "mantegna")) race_correlation(x, metric, 3)
race_correlation(with_gaps(x[1:400, ]), "spearman", 3, ", 5% NA")
