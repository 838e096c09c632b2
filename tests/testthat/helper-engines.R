all_engines <- c("stats", "prim", "passes", "centres", "kd_tree", "line")

# The engines that can take a job, as ARCHITECTURE.md states it. A `dist` has no `columns`.
engines_for <- function(linkage, columns = 0, metric = "euclidean", missing = FALSE) {
  rows <- columns > 0 && !missing && linkage %in% all_linkages
  all_engines[c(
    TRUE, linkage == "single", linkage %in% reducible_linkages,
    rows & (linkage %in% c("ward.D2", "centroid", "median") |
      linkage %in% c("average", "mcquitty") & metric %in% angular_metrics[1:3]),
    rows & metric %in% c(stats_metrics[1:3], angular_metrics) & linkage != "ward.D",
    rows & columns == 1 & metric %in% stats_metrics[-(4:5)]
  )]
}

# Small inputs are promised the ties of stats, which sends any with ties to that engine. Lifting the
# promise lets them stand for large ones.
with_engine <- function(engine, code) {
  limit <- hclustkit:::stats_tie_limit
  utils::assignInNamespace("stats_tie_limit", function() 0L, "hclustkit")
  on.exit(utils::assignInNamespace("stats_tie_limit", limit, "hclustkit"))
  withr::with_options(list(hclustkit.engine = engine), code)
}

with_any_engine <- function(linkage, x, code, metric = "euclidean") {
  with_engine(pick(engines_for(linkage, NCOL(x), metric, anyNA(x))), code)
}

# A budget that holds the distances between this many clusters, so that small inputs need passes.
with_room_for <- function(clusters, linkage, code, metric = "manhattan") {
  engine <- intersect(c("centres", "passes"), engines_for(linkage, 2, metric))[1]
  withr::with_options(list(hclustkit.memory = 4 * clusters^2), with_engine(engine, code))
}

# For a `dist`: neighbour passes, if the linkage allows them.
with_passes <- function(linkage, code) {
  with_engine(if (linkage %in% reducible_linkages) "passes" else "stats", code)
}

engines_used <- function(code) {
  said <- testthat::capture_messages(withr::with_options(list(hclustkit.explain = TRUE), code))
  sub('(?s)^Engine "(\\w+)".*', "\\1", said, perl = TRUE)
}
