# Mixed, binary and geographic tables, and amounts.
source("bench/real-tables.R", local = TRUE)
install_missing(c("cluster", "geodist", "maps", "Matrix", "parallelDist", "vegan"))
begin_races("N. More kinds of data")
same_distances <- function(ours, theirs) all.equal(c(ours), c(theirs), tolerance = 1e-10)

diamonds <- as.data.frame(ggplot2::diamonds)
some <- diamonds[sample(nrow(diamonds), 10000), ]
race(
  "Gower, 10,000 Diamonds", function() dist(some, "gower"),
  list(daisy = function() cluster::daisy(some, "gower")), 50, same_distances
)
for (linkage in c("single", "complete", "average")) {
  own <- with_peak_memory(function() hc_tree(diamonds, linkage, "gower"))
  print_row(
    paste("Gower, all Diamonds,", linkage), time_text(own$seconds), "", "", "", "",
    round(own$megabytes)
  )
}

genes <- real_tables$Genes()[1:4000, ]
race("Bray-Curtis, 4,000 Genes", function() dist(genes, "braycurtis"), list(
  vegdist = function() vegan::vegdist(genes),
  parallelDist = function() parallelDist::parDist(genes, "bray", threads = threads)
), 15, same_distances)

prints <- matrix(rbinom(10000 * 1024, 1, 0.05), 10000) + 0
race("Binary, 10,000 x 1,024", function() dist(prints, "binary"), list(
  "sparse tcrossprod" = function() {
    both <- as.matrix(Matrix::tcrossprod(Matrix::Matrix(prints, sparse = TRUE)))
    as.dist(1 - both / (outer(diag(both), diag(both), "+") - both))
  }
), 20, same_distances)

# The peer's sphere has the radius of the equator.
cities <- data_from("maps", "world.cities")[c("long", "lat")]
some <- cities[sample(nrow(cities), 5000), ]
race("Haversine, 5,000 cities", function() dist(some, "haversine"), list(
  geodist = function() as.dist(geodist::geodist(some, measure = "haversine")) * 6371.0088 / 6378137
), 2, function(ours, theirs) all.equal(c(ours), c(theirs), tolerance = 1e-6))
for (linkage in c("single", "complete", "average")) {
  own <- with_peak_memory(function() hc_tree(cities, linkage, "haversine"))
  print_row(
    paste("Haversine,", nrow(cities), "cities,", linkage), time_text(own$seconds), "", "", "", "",
    round(own$megabytes)
  )
}
