install_missing(c("cluster", "MASS"))
begin_races("I. Everyday calls, against the usual R")

same_cut <- function(ours, theirs) identical(cutree(ours, 3), cutree(theirs, 3))
by_stats <- function(x, ...) list(stats = function() stats::hclust(stats::dist(x), ...))
gappy <- airquality[!is.na(airquality$Solar.R), ]
labelled <- normal_rows(1000, 4)
rownames(labelled) <- paste(strrep("a long label ", 20), seq_len(1000))
tables <- list(
  "20 x 3 matrix" = normal_rows(20, 3), "USArrests" = USArrests, "airquality, with NA" = gappy,
  "quakes" = quakes, "Boston" = MASS::Boston, "1,000 x 30 logical" = normal_rows(1000, 30) > 0,
  "1,500 x 5 integer" = matrix(sample(9L, 7500, TRUE), 1500), "long labels" = labelled
)
for (name in names(tables)) {
  x <- tables[[name]]
  race(
    paste0("hclust(dist()), ", name), function() hclust(dist(x), "average"), by_stats(x, "average"),
    1, same_cut
  )
  race(paste0("hc_tree, ", name), fit_of(x, "average"), by_stats(x, "average"), 1, same_cut)
}

for (n in c(20, 200)) {
  named <- data.frame(name = paste0("r", seq_len(n)), normal_rows(n, 3))
  race(
    paste("hc_tree,", n, "rows with a column of labels"), fit_of(named, "average"),
    list(stats = function() stats::hclust(stats::dist(named[-1]), "average")), 1,
    function(ours, theirs) identical(ours$merge, theirs$merge)
  )
}

for (n in c(20, 1000)) {
  x <- normal_rows(n, 3)
  d <- dist(x)
  tree <- hc_tree(x)
  groups <- hc_cut(tree, 3)
  leaves <- paste0(", ", n, " leaves")
  race(
    paste0("hc_cut", leaves), function() hc_cut(tree, 3)$cluster,
    list(cutree = function() cutree(tree, 3)), 1, identical
  )
  same <- function(ours, theirs) all.equal(c(ours), c(theirs))
  race(
    paste0("hc_cophenetic", leaves), function() hc_cophenetic(tree),
    list(cophenetic = function() cophenetic(tree)), 1, same
  )
  race(
    paste0("hc_compare", leaves), function() hc_compare(tree, d)$cophenetic,
    list("cor(cophenetic())" = function() cor(cophenetic(tree), d)), 1, same
  )
  by_silhouette <- function(k) mean(cluster::silhouette(cutree(tree, k), d)[, "sil_width"])
  race(
    paste0("hc_choose_k", leaves), function() hc_choose_k(tree, 2:10)$silhouette,
    list(silhouette = function() vapply(2:10, by_silhouette, 0)), 1, same
  )
  new <- normal_rows(5, 3)
  by_centres <- function() {
    centres <- rowsum(x, groups$cluster) / groups$size
    factor <- groups$size / (groups$size + 1)
    apply(new, 1, function(row) which.min(colSums((t(centres) - row)^2) * factor))
  }
  race(
    paste0("predict, 5 rows", leaves), function() predict(groups, new), list(apply = by_centres),
    1, same
  )
  silhouettes <- function() {
    summary(cluster::silhouette(groups$cluster, stats::dist(x)))$clus.avg.widths
  }
  race(
    paste0("summary", leaves), function() summary(groups)$silhouette,
    list(silhouette = silhouettes), 1, function(ours, theirs) same(ours, unname(c(theirs)))
  )
}

changes <- sp500_px
by_cor <- function() {
  stats::hclust(as.dist(sqrt(2 * (1 - cor(changes, method = "spearman")))), "ward.D2")
}
race(
  "hc_series, sp500_px", function() hc_series(changes), list("cor() and stats" = by_cor), 1,
  same_cut
)
