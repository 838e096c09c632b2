#!/usr/bin/env bash
# Checks only what differs from a commit: its lints, and the tests that go with it. Builds are kept
# in .check/. A header is checked through the source of the same name, so this is no stand-in for
# .ci/run, which also installs what it needs.
# Usage: bash tools/changed.sh [commit, by default HEAD]
set -euo pipefail
cd "$(dirname "$0")/.."
changed=$(git diff --name-only --diff-filter=d "${1:-HEAD}"; git ls-files --others --exclude-standard)
matching() { grep -E "$1" <<<"$changed" | grep -v RcppExports || true; }

mkdir -p .check/library
export R_LIBS="$PWD/.check/library${R_LIBS:+:$R_LIBS}"
source tools/compile-once.sh "$PWD/.check"
R CMD INSTALL --no-docs -l .check/library . >.check/install.log 2>&1 || { cat .check/install.log; exit 1; }

# R/read-times.R goes with test-times.R, and the core with the tests of its engines.
words=$(matching '^(R/|tests/testthat/test-).*[.]R$' | sed -E 's|.*/(test-)?||; s/[.]R$//' | tr '-' '\n')
if [ -n "$(matching '^(src|tests/core)/')" ]; then
  words+=" dist hclust tree plan"
  make -s -f tools/core.mk BUILD=.check/core CXX="ccache g++" FLAGS=-O1
  .check/core/core_tests
  sources=$(matching '^src/.*[.](cpp|h)$' | sed 's/[.]h$/.cpp/' | sort -u | xargs -r ls 2>/dev/null || true)
  bash tools/lint.sh cpp ${sources:-src/fit/plan.cpp}
fi

scripts=$(matching '[.](R|Rmd)$')
[ -z "$scripts" ] || bash tools/lint.sh r $scripts

tests=$(for word in $words; do ls tests/testthat/test-*"$word"*.R 2>/dev/null || true; done | sort -u)
[ -z "$tests" ] || Rscript tools/test.R --installed "^($(sed 's|.*/test-||; s/[.]R$//' <<<"$tests" | paste -sd '|'))$"
