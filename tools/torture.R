# Calls the bindings with a garbage collection at every allocation, and compares the results.
# Usage, from the repository's root, with the package installed: Rscript tools/torture.R
library(hclustkit, warn.conflicts = FALSE)
source("tests/testthat/helper-edits.R")
core <- asNamespace("hclustkit")

# The calls are recorded first, so that only the bindings run under torture.
calls <- binding_calls()
options(hclustkit.test_engine = 2L)
