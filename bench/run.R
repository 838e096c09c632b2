# Times the installed, optimised package against its peers and prints Markdown tables.
# Usage, from the repository's root: Rscript bench/run.R [--installed] [section ...]
# A section is the letter or name of a file in bench/sections; the default is all of them.
# Section K needs OpenBLAS, so run it, or all, through bench/with-openblas.sh.
# --installed times the copy that is already installed, without compiling it again.
source("tools/setup.R")

arguments <- commandArgs(trailingOnly = TRUE)
files <- list.files("bench/sections", full.names = TRUE)
titles <- strsplit(tolower(sub("[.]R$", "", basename(files))), "-")
wanted <- tolower(setdiff(arguments, "--installed"))
unknown <- setdiff(wanted, unlist(titles))
if (length(unknown)) stop("No section ", unknown[1], ". There are: ", toString(basename(files)))
if (length(wanted)) files <- files[vapply(titles, function(title) any(title %in% wanted), NA)]

if (!"--installed" %in% arguments) install_hclustkit()
library(hclustkit, warn.conflicts = FALSE)
source("bench/harness.R")

threads <- 2L
options(hclustkit.threads = threads)
Sys.setenv(RCPP_PARALLEL_NUM_THREADS = threads, OMP_NUM_THREADS = threads)
for (file in files) {
  set.seed(1)
  source(file, local = new.env())
}
