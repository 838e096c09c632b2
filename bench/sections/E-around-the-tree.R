install_missing(c("cba", "cluster", "fastcluster", "pvclust"))
begin_races("E. Around the tree")

tree <- hc_tree(normal_rows(2e5, 2))
race(
  "hc_cut, 200,000 leaves", function() hc_cut(tree, 10)$cluster,
  list(cutree = function() cutree(tree, 10)), 500, identical
)

x <- normal_rows(5000, 10)
d <- dist(x)
tree <- hc_tree(x)
by_k <- function() vapply(2:50, function(k) mean(cluster::silhouette(cutree(tree, k), d)[, 3]), 0)
race(
  "hc_choose_k, 5,000 x 10, k = 2 to 50", function() hc_choose_k(tree, 2:50)$silhouette,
  list(silhouette = by_k), 30, all.equal
)
race(
  "hc_cophenetic, 5,000 leaves", function() hc_cophenetic(tree),
  list(cophenetic = function() cophenetic(tree)), 10,
  function(ours, theirs) identical(c(ours), c(theirs))
)

d <- dist(x[1:2000, ])
tree <- hclust(d)
path_length <- function(order) sum(as.matrix(d)[cbind(order[-1], order[-2000])])
race(
  "hc_reorder, 2,000 leaves", function() hc_reorder(tree, d),
  list(cba = function() cba::order.optimal(d, tree$merge)), 3,
  function(ours, theirs) all.equal(path_length(ours$order), path_length(theirs$order))
)

new <- normal_rows(1e5, 10)
groups <- hc_cut(hc_tree(x), 20)
by_centres <- function() {
  centres <- rowsum(x, groups$cluster) / groups$size
  squares <- outer(rowSums(new^2), rowSums(centres^2), "+") - 2 * tcrossprod(new, centres)
  max.col(-sweep(squares, 2, groups$size / (groups$size + 1), "*"), "first")
}
race(
  "predict, 100,000 x 10, Ward, k = 20", function() predict(groups, new),
  list("vectorised R" = by_centres), 10, identical
)
few <- x[1:500, ]
averaged <- hc_cut(hc_tree(few, "average"), 20)
by_members <- function() {
  distances <- sqrt(outer(rowSums(few^2), rowSums(new^2), "+") - 2 * tcrossprod(few, new))
  max.col(-t(rowsum(distances, averaged$cluster) / averaged$size), "first")
}
race(
  "predict, 100,000 x 10, average, 500 leaves", function() predict(averaged, new),
  list("vectorised R" = by_members), 10, identical
)

prices <- as.matrix(sp500_close[colSums(is.na(sp500_close)) == 0])[, 1:467]
returns <- diff(log(prices))
groups <- hc_cut(hc_series(returns), 20)
# pvclust reports other statistics, so only the time of a replicate can be compared.
per_replicate <- time_of(
  function() pvclust::pvclust(returns, "ward.D2", nboot = 5, r = 1, quiet = TRUE)
) -
  time_of(function() pvclust::pvclust(returns, "ward.D2", nboot = 1, r = 1, quiet = TRUE))
report(
  "hc_stability, 467 x 1,131, a replicate", time_of(function() hc_stability(groups, 200)) / 200,
  "pvclust", per_replicate / 4, 100
)

by_loop <- function() {
  t(vapply(seq(252, nrow(returns), 21), function(end) {
    r <- cor(returns[end - 251:0, ], method = "spearman")
    cutree(fastcluster::hclust(as.dist(sqrt(2 * (1 - r))), "ward.D2"), 20)
  }, integer(467)))
}
same_groups <- function(ours, theirs) {
  all(vapply(seq_len(nrow(ours)), function(i) hc_compare(ours[i, ], theirs[i, ])$ari, 0) == 1)
}
race(
  "hc_roll, the same data", function() hc_roll(returns, 20)$group, list("an R loop" = by_loop), 10,
  same_groups
)

# A tenth of the series list late, and another tenth miss 1% of their days.
wide <- normal_rows(2520, 5000) + normal_rows(2520, 50)[, sample(50, 5000, TRUE)]
for (j in 1:500) wide[seq_len(sample(2400, 1)), j] <- NA
for (j in 501:1000) wide[sample(2520, 25), j] <- NA
for (distance in c("spearman", "pearson")) {
  run <- function() suppressMessages(hc_cut(hc_series(wide, distance = distance), 50))
  own <- with_peak_memory(run)
  print_row(
    paste("hc_series and hc_cut, 5,000 x 2,520 with gaps,", distance), time_text(own$seconds), "",
    "", "", "", round(own$megabytes)
  )
}
