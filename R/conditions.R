# Messages are pasted together and never interpolated, so a label with braces stays as it is.

condition_of <- function(kind, cause, ...) {
  classes <- c(paste0("hclustkit_", kind, "_", cause), paste0("hclustkit_", kind), kind)
  structure(list(message = paste0(...), call = NULL), class = c(classes, "condition"))
}

abort <- function(cause, ...) stop(condition_of("error", cause, ...))

warn <- function(cause, ...) warning(condition_of("warning", cause, ...))

inform <- function(cause, ...) message(condition_of("message", cause, ..., "\n"))

quoted <- function(text) encodeString(as.character(text), quote = "\"")

# "a, b and c", or "a, b, c, d, e and 7 more".
enumerate <- function(items, most = 5L, last = "and") {
  if (length(items) > most) {
    items <- c(items[seq_len(most)], paste(count_text(length(items) - most), "more"))
  }
  n <- length(items)
  if (n < 2L) as.character(items) else paste(paste(items[-n], collapse = ", "), last, items[n])
}

# 'rows "a" and "b"', or 'row 3' where there are no labels.
name_items <- function(index, labels, noun = "row", plural = paste0(noun, "s")) {
  names <- if (is.null(labels)) index else quoted(labels[index])
  paste(if (length(index) == 1L) noun else plural, enumerate(names))
}

count_text <- function(n) formatC(n, format = "d", big.mark = ",")

bytes_text <- function(bytes) {
  format(structure(bytes, class = "object_size"), units = "auto", standard = "SI")
}

# Words a failure of the C++ core.
abort_core <- function(cause, rows, bytes, labels) {
  abort(cause, switch(cause,
    missing_distance = paste0(
      "The distance between ", name_items(rows, labels), " is missing or undefined. ",
      "That happens when two rows share too few observed columns, or are all zero under ",
      "\"canberra\". Drop or impute one of them."
    ),
    infinite_distance = paste0(
      "The clusters that hold ", name_items(rows, labels), " are infinitely far apart, which ",
      "leaves Ward, centroid and median linkage undefined. Use finite distances or another linkage."
    ),
    constant_row = paste0(
      "An angle or a correlation is undefined for ", name_items(rows, labels), " of `x`, where ",
      "all values are the same (for \"cosine\": zero). Drop such rows or use another distance."
    ),
    range = paste(
      "The values of `x` differ in size by more than double precision can square.",
      "Drop or cap the largest, or take logarithms."
    ),
    memory = paste0(
      "This needs ", if (bytes > 0) paste0(bytes_text(bytes), ", which is "),
      "more memory than R can get here. `hc_tree()` clusters data without holding all ",
      "distances, within `options(hclustkit.memory)`; for other work, use fewer objects."
    ),
    threads = "The option `hclustkit.threads` must be one whole number, 1 or more."
  ))
}
