# The strings that a plot writes, in order, read from an uncompressed PDF.
text_drawn <- function(code) {
  file <- withr::local_tempfile(fileext = ".pdf")
  withr::with_pdf(file, code, width = 11, compress = FALSE, useKerning = FALSE)
  lines <- grep("\\) Tj$", readLines(file, warn = FALSE), value = TRUE, useBytes = TRUE)
  gsub("\\\\(.)", "\\1", sub("^[^(]*\\((.*)\\) Tj$", "\\1", lines))
}
