# Installs the package and runs its tests on that optimised build.
# Usage, from the repository's root: Rscript tools/test.R [--installed] [pattern of test files]
# --installed tests the copy that is already installed.
source("tools/setup.R")
suggested <- declared_packages("Suggests")
install_missing(suggested[c("callr", "cluster", "fastcluster", "testthat", "withr")])
# The tests of other packages' classes and of mirai are skipped where those are missing.
try(install_missing(suggested["mirai"]))
arguments <- commandArgs(trailingOnly = TRUE)
if (!"--installed" %in% arguments) install_hclustkit()

Sys.setenv(NOT_CRAN = "true")
pattern <- setdiff(arguments, "--installed")
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = if (length(pattern)) pattern[1], package = "hclustkit", load_package = "installed",
  reporter = "check", stop_on_failure = FALSE
))
failed <- sum(results$failed, results$error, results$warning)
cat(
  sum(results$passed), " passed, ", failed, " failed, ", sum(results$skipped), " skipped\n",
  sep = ""
)
quit(status = failed > 0)
