#!/usr/bin/env bash
# Fails on any finding of lintr, clang-format or clang-tidy, on an include that points the wrong
# way, and on stale generated files. The package must be installed. Run from the repository's root.
set -euo pipefail

sources=$(find src -name '*.cpp' ! -name RcppExports.cpp | sort)
headers=$(find src -name '*.h' | sort)

echo "-- generated files"
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -r DESCRIPTION NAMESPACE R data man src "$copy"
(cd "$copy" && Rscript -e 'Rcpp::compileAttributes()' \
  -e 'suppressMessages(roxygen2::roxygenise(load_code = "installed"))')
for path in NAMESPACE R man src/RcppExports.cpp; do diff -r "$path" "$copy/$path"; done
for file in $sources $headers; do
  grep -qF " ${file#src/}" src/Makevars || { echo "$file is not in src/Makevars"; exit 1; }
done

echo "-- layers"
allowed=""
for layer in base simd metric tree linkage engine fit analysis; do
  allowed="${allowed:+$allowed|}$layer"
  if grep -rnE '#include +("|<(R|arma))' "src/$layer" | grep -vE "#include \"($allowed)/"; then
    echo "src/$layer may include only: $allowed"
    exit 1
  fi
done

echo "-- lintr"
# Tests and benchmarks use their helpers, which lintr must be able to see.
Rscript -e 'library(testthat); threads <- NULL' \
  -e 'for (file in Sys.glob(c("tests/testthat/helper-*.R", "bench/harness.R"))) source(file)' \
  -e 'found <- lintr::lint_dir(".", pattern = "[.](R|Rmd)$"); print(found)' \
  -e 'quit(status = length(found) > 0)'

echo "-- clang-format"
clang-format --dry-run --Werror $sources $headers tools/*.cpp

echo "-- clang-tidy"
includes=$(Rscript -e 'packages <- c("Rcpp", "RcppArmadillo")' \
  -e 'cat(paste("-isystem", c(R.home("include"), file.path(find.package(packages), "include"))))')
echo "$sources" | xargs -P "$(nproc)" -I {} clang-tidy --quiet {} -- \
  -std=c++17 -Wall -Wextra -Wpedantic -Isrc -DARMA_64BIT_WORD -DRCPP_NO_MODULES= -DRCPP_NO_RTTI= $includes 2>&1 |
  sed '/warnings\? generated/d'
