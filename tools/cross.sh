#!/usr/bin/env bash
# Builds the core with other compilers, and runs its checks where it can. Run from the repository's
# root. On Debian it needs: clang g++-aarch64-linux-gnu qemu-user g++-mingw-w64-x86-64-posix
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

build() {
  echo "-- $1"
  make -s -j"$(nproc)" -f tools/core.mk BUILD="$work/$1" CXX="$1" FLAGS="$2"
}

build clang++ -O2
"$work/clang++/core_tests"
build aarch64-linux-gnu-g++ "-O2 -static -Wno-psabi"
qemu-aarch64 "$work/aarch64-linux-gnu-g++/core_tests"
build x86_64-w64-mingw32-g++-posix -O2
