#!/usr/bin/env bash
# Runs bench/run.R with Debian's OpenBLAS loaded into that process alone, for the peers that use it.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
(cd "$work" && apt-get download -qq libopenblas0-pthread && dpkg -x ./*.deb .)
# On a processor newer than itself, OpenBLAS would fall back to its slowest kernels.
if grep -q avx512vl /proc/cpuinfo; then
  export OPENBLAS_CORETYPE=SkylakeX
elif grep -q avx2 /proc/cpuinfo; then
  export OPENBLAS_CORETYPE=Haswell
fi
OPENBLAS_NUM_THREADS=2 LD_PRELOAD=$(find "$work" -type f -name 'libopenblas*.so') Rscript bench/run.R "$@"
