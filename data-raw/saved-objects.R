# Saves a tree, groups and a roll in the current format, for the tests that open old objects.
# Run it once for each new format version, and never overwrite a released one.
# Usage, from the repository's root: Rscript data-raw/saved-objects.R
library(hclustkit, warn.conflicts = FALSE)

prices <- sp500_close[1:120, c("XOM", "CVX", "COP", "JPM", "WFC", "USB", "KMI")]
objects <- list(
  tree = hc_tree(USArrests[1:40, ], scale = "sd"),
  groups = hc_cut(hc_series(prices, transform = "log_return", remove = "market"), k = 2),
  roll = hc_roll(prices, k = 2, window = 60, transform = "log_return")
)
file <- sprintf("tests/testthat/saved/format-%d.rds", objects$tree$recipe$version)
stopifnot(!file.exists(file))
saveRDS(objects, file, compress = "xz")
