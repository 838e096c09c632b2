install_missing("fastcluster")
begin_races("A. From a dist: hclust()")

race_linkages <- function(x, note, target, agree = same_merges, chosen = linkages) {
  d <- dist(x)
  theirs <- fastcluster::hclust
  for (linkage in chosen) {
    race(
      paste0(size_text(x), note, ", ", linkage), function() hclust(d, linkage),
      list(fastcluster = function() theirs(d, linkage)),
      if (is.function(target)) target(linkage) else target, agree
    )
  }
}

for (n in c(18, 100, 500, 2000)) race_linkages(normal_rows(n, 10), "", if (n < 500) 1 else 2)
race_linkages(normal_rows(12000, 100), "", 3)

# fastcluster breaks ties its own way, so only the merges of identical rows can be compared.
same_zeros <- function(ours, theirs) sum(ours$height == 0) == sum(theirs$height == 0)
race_linkages(matrix(sample(5, 48000, TRUE), 12000), ", all ties", 2, same_zeros)
# Those rows are of only 625 kinds. These are as tied, but nearly all distinct.
race_linkages(matrix(sample(5, 120000, TRUE), 12000), ", all ties", 2, same_zeros)

large <- normal_rows(20000, 10)
race_linkages(large, "", function(linkage) if (linkage %in% linkages[2:6]) 5 else 3)
with_option("hclustkit.threads", 1, function() {
  race_linkages(large, ", one thread", 2.5, chosen = c("complete", "average", "ward.D2"))
})()
