#!/usr/bin/env bash
# Usage, from the repository's root: bash tools/lint.sh cpp|r [file ...]
#   cpp  clang-format, clang-tidy, and includes that point the wrong way
#   r    lintr, and stale generated files; the package must be installed
# Files narrow clang-tidy and lintr, which are the slow ones.
set -euo pipefail
language=$1
shift

lint_cpp() {
  echo "-- layers"
  allowed=""
  for layer in base simd metric tree linkage index search driver engine fit analysis; do
    allowed="${allowed:+$allowed|}$layer"
    if grep -rnE --include="*.h" --include="*.cpp" '#include +("|<(R|arma))' "src/$layer" |
      grep -vE "#include \"($allowed)/"; then
      echo "src/$layer may include only: $allowed"
      exit 1
    fi
  done

  sources=$(find src -name '*.cpp' ! -name RcppExports.cpp | sort)
  headers=$(find src -name '*.h' | sort)
  for file in $sources $headers; do
    grep -qF " ${file#src/}" src/Makevars || { echo "$file is not in src/Makevars"; exit 1; }
  done

  echo "-- clang-format"
  clang-format --dry-run --Werror $sources $headers tests/core/*

  echo "-- clang-tidy"
  includes=$(Rscript -e 'packages <- c("Rcpp", "RcppArmadillo")' \
    -e 'cat(paste("-isystem", c(R.home("include"), file.path(find.package(packages), "include"))))')
  printf '%s\n' ${@:-$sources} | xargs -P "$(nproc)" -I {} clang-tidy --quiet {} -- -std=c++17 \
    -Wall -Wextra -Wpedantic -Isrc -DARMA_64BIT_WORD -DRCPP_NO_MODULES= -DRCPP_NO_RTTI= $includes 2>&1 |
    sed '/warnings\? generated/d'
}

lint_r() {
  echo "-- generated files"
  copy=$(mktemp -d)
  trap 'rm -rf "$copy"' EXIT
  cp -r DESCRIPTION NAMESPACE R data man src "$copy"
  (cd "$copy" && Rscript -e 'Rcpp::compileAttributes()' \
    -e 'suppressMessages(roxygen2::roxygenise(load_code = "installed"))')
  for path in NAMESPACE R man src/RcppExports.cpp; do diff -r "$path" "$copy/$path"; done

  echo "-- lintr"
  # Tests and benchmarks use their helpers, which lintr must be able to see.
  Rscript -e 'library(testthat); threads <- NULL; files <- commandArgs(TRUE)' \
    -e 'for (file in Sys.glob(c("tests/testthat/helper-*.R", "bench/harness.R"))) source(file)' \
    -e 'if (length(files)) found <- Filter(length, lapply(files, lintr::lint))' \
    -e 'if (!length(files)) found <- lintr::lint_dir(".", pattern = "[.](R|Rmd)$")' \
    -e 'if (length(found)) print(found); quit(status = length(found) > 0)' "$@"
}

"lint_$language" "$@"
