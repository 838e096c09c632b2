# Calls the bindings with a garbage collection at every allocation, and compares the results.
# Usage, from the repository's root, with the package installed: Rscript tools/torture.R
library(hclustkit, warn.conflicts = FALSE)
source("tests/testthat/helper-edits.R")
core <- asNamespace("hclustkit")

# The calls are recorded first, so that only the bindings run under torture.
calls <- binding_calls()
for (i in seq_along(calls)) {
  run <- function() {
    tryCatch(do.call(core[[names(calls)[i]]], calls[[i]], quote = TRUE), hclustkit_error = class)
  }
  expected <- run()
  # Wording an error allocates thousands of times, so that gets every hundredth collection.
  gctorture2(if (is.character(expected)) 100 else 1)
  result <- run()
  gctorture2(0)
  if (!identical(result, expected)) stop(names(calls)[i], " differs under gctorture")
}
cat("bindings:", length(calls), "calls agree\n")
