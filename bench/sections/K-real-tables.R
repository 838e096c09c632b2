# Real tables, against every route that an R user has.
if (!grepl("openblas", Sys.getenv("LD_PRELOAD"))) stop("Run this with bench/with-openblas.sh.")
install_missing(c("fastcluster", "parallelDist", "quitefastmst", "Rfast"))
invisible(quitefastmst::omp_set_num_threads(threads))

source("bench/real-tables.R", local = TRUE)

tables <- lapply(real_tables, function(read) read())
tables$Diamonds <- tables$Diamonds[sample(nrow(tables$Diamonds), 20000), ]
tables$Fashion <- tables$Fashion[1:20000, ]

# One product gives the squared distances of a block of rows to all later ones.
blas_dist <- function(x) {
  x <- scale(x, scale = FALSE)
  squares <- rowSums(x^2)
  left <- cbind(x, squares, 1)
  right <- cbind(-2 * x, 1, squares)
  blocks <- lapply(split(seq_len(nrow(x)), (seq_len(nrow(x)) - 1) %/% 256), function(rows) {
    block <- tcrossprod(left[rows[1]:nrow(x), , drop = FALSE], right[rows, , drop = FALSE])
    place <- seq_along(rows)
    sqrt(abs(block[sequence(nrow(block) - place, (place - 1) * nrow(block) + place + 1)]))
  })
  d <- unlist(blocks, use.names = FALSE)
  attributes(d) <- list(Size = nrow(x), class = "dist")
  d
}

dist_routes <- list(
  OpenBLAS = blas_dist,
  Rfast = function(x) stats::as.dist(Rfast::Dist(x, parallel = TRUE)),
  # Its vector of distances is right only on one thread.
  "serial Rfast" = function(x) {
    structure(Rfast::Dist(x, result = "vector"), Size = nrow(x), class = "dist")
  },
  parallelDist = function(x) parallelDist::parDist(x, threads = threads),
  stats = stats::dist
)

tree_routes <- function(linkage) {
  by_dist <- lapply(dist_routes, function(route) {
    function(x) fastcluster::hclust(route(x), linkage)
  })
  c(
    stats::setNames(by_dist, paste(names(by_dist), "and fastcluster")),
    hclust.vector = if (linkage != "average") {
      function(x) fastcluster::hclust.vector(x, sub(".D2", "", linkage))
    },
    quitefastmst = if (linkage == "single") {
      function(x) list(height = quitefastmst::mst_euclid(x)$mst.dist)
    }
  )
}

# The slowest routes would take hours, so only those near the best on a sample run in full.
contenders <- function(routes, x) {
  part <- utils::head(x, 3000)
  seconds <- vapply(routes, function(route) seconds_for(function() route(part), 1), 0)
  lapply(routes[seconds < 1.5 * min(seconds)], function(route) function() route(x))
}

# Real tables have ties, which each route breaks in its own way.
alike <- function(ours, theirs) abs(sum(ours$height) / sum(theirs$height) - 1) < 0.01

begin_races("K. Real tables")
for (name in names(tables)) {
  x <- tables[[name]]
  label <- function(work) paste0(name, ", ", size_text(x), ": ", work)
  # Beyond this, the other routes' matrices do not fit this machine.
  fits <- nrow(x) <= 30000
  for (linkage in c("single", if (fits) "average", "ward.D2")) {
    routes <- tree_routes(linkage)
    if (!fits) routes <- routes[!endsWith(names(routes), "fastcluster")]
    race(label(linkage), fit_of(x, linkage), contenders(routes, x), 2, alike)
  }
  x <- utils::head(x, 10000)
  same_sum <- function(ours, theirs) abs(sum(ours) / sum(theirs) - 1) < 1e-6
  race(label("dist()"), function() dist(x), contenders(dist_routes, x), 2, same_sum)
  d <- dist(x)
  peer <- list(fastcluster = function() fastcluster::hclust(d, "average"))
  race(label("hclust(), average"), function() hclust(d, "average"), peer, 2, alike)
}
