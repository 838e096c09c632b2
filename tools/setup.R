# Shared by the scripts in tools/, bench/ and data-raw/, which run from the repository's root.

# Puts a library that this user can write to first on the search path, for child processes too.
use_writable_library <- function() {
  if (file.access(.libPaths()[1], 2) != 0) {
    own <- strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep, fixed = TRUE)[[1]][1]
    dir.create(own, recursive = TRUE, showWarnings = FALSE)
    .libPaths(c(own, .libPaths()))
  }
  Sys.setenv(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
}

# The packages named in some fields of DESCRIPTION, with the least version that each must have.
declared_packages <- function(fields) {
  entries <- trimws(unlist(strsplit(stats::na.omit(read.dcf("DESCRIPTION", fields)[1, ]), ",")))
  versions <- ifelse(grepl(">=", entries), gsub(".*>= *|\\)", "", entries), "0.0")
  stats::setNames(versions, sub("[ (].*", "", entries))
}

# `packages` is a vector of names, or of least versions with names.
install_missing <- function(packages) {
  if (is.null(names(packages))) packages <- stats::setNames(rep("0.0", length(packages)), packages)
  lacking <- function() {
    has <- function(name) {
      nzchar(system.file(package = name)) && utils::packageVersion(name) >= packages[[name]]
    }
    Filter(Negate(has), names(packages))
  }
  if (length(lacking())) {
    if (identical(unname(getOption("repos")), "@CRAN@")) utils::chooseCRANmirror(ind = 1)
    # The package fs otherwise needs libuv's headers from the system.
    Sys.setenv(USE_BUNDLED_LIBUV = "1")
    utils::install.packages(lacking(), Ncpus = parallel::detectCores())
  }
  if (length(lacking())) stop("Could not install: ", toString(lacking()), call. = FALSE)
}

# Always from clean sources: objects left by a debugging build are several times slower.
install_hclustkit <- function() {
  install_missing(declared_packages(c("Imports", "LinkingTo")))
  if (!nzchar(Sys.getenv("MAKEFLAGS"))) {
    Sys.setenv(MAKEFLAGS = paste0("-j", parallel::detectCores()))
  }
  message("Compiling hclustkit into ", .libPaths()[1])
  log <- tempfile()
  unlink(list.files("src", "[.]o$", recursive = TRUE, full.names = TRUE))
  arguments <- c("CMD", "INSTALL", "--preclean", "--clean", ".")
  if (system2(file.path(R.home("bin"), "R"), arguments, stdout = log, stderr = log) != 0) {
    stop(paste(c("The installation failed:", utils::tail(readLines(log), 15)), collapse = "\n"))
  }
}

use_writable_library()
