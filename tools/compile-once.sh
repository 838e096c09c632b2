# Makes R compile through ccache, which keeps its objects in the folder given. To be sourced.
echo "CXX17 = ccache $(R CMD config CXX17)" >"$1/Makevars"
# The same sources are built in several folders, which must not count as a difference.
export R_MAKEVARS_USER="$1/Makevars" CCACHE_DIR="$1/ccache" CCACHE_NOHASHDIR=1 MAKEFLAGS="-j$(nproc)"
