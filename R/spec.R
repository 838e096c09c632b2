#' State how a result was made
#'
#' The choices that a reader needs in order to repeat a clustering, ready for `knitr::kable()`.
#' Names from your data are set in backticks, so that Markdown leaves them as they are.
#'
#' @param x An `hclust`, an `hc_groups` or an `hc_roll`.
#' @return A data frame with the columns `item` and `value`. The items are universe, window,
#'   features, scaling, distance, linkage, heights, cut and exclusions.
#' @export
#' @examples
#' hc_spec(hc_cut(hc_tree(USArrests, scale = "sd"), k = 4))
hc_spec <- function(x) {
  if (inherits(x, "hc_roll")) {
    values <- roll_spec(check_roll(x, "x"))
  } else {
    groups <- if (inherits(x, "hc_groups")) check_groups(x, "x")
    tree <- if (is.null(groups)) check_tree(x, "x") else groups$tree
    recipe <- recipe_of(tree)
    values <- c(
      if (is_series(tree)) series_spec(recipe) else rows_spec(tree, recipe), method_spec(recipe)
    )
    values$cut <- if (is.null(groups)) "none" else cut_spec(groups)
    small <- if (!is.null(groups)) sum(is.na(leaf_groups(groups))) else 0L
    if (small) {
      values$exclusions <- c(
        values$exclusions, paste(count_text(small), "in groups below the least size")
      )
    }
  }
  values$exclusions <- if (length(values$exclusions)) {
    paste(values$exclusions, collapse = "; ")
  } else {
    "none"
  }
  items <- c(
    "universe", "window", "features", "scaling", "distance", "linkage", "heights", "cut",
    "exclusions"
  )
  data.frame(item = items, value = unlist(values[items], use.names = FALSE))
}

# A Markdown code span, whose fence is longer than any run of backticks inside it.
as_code <- function(text) {
  text <- encodeString(text)
  runs <- vapply(gregexpr("`+", text), function(found) max(0L, attr(found, "match.length")), 1L)
  fence <- strrep("`", runs + 1L)
  pad <- ifelse(runs > 0L, " ", "")
  paste0(fence, pad, text, pad, fence)
}

list_names <- function(names, most = 12L) {
  enumerate(as_code(utils::head(names, most + 1L))[seq_along(names)], most)
}

rows_spec <- function(tree, recipe) {
  rows <- recipe$kind == "rows"
  list(
    universe = paste0(
      count_text(leaf_count(tree)), if (rows) " rows" else " objects",
      if (!is.null(recipe$weights)) ", weighted"
    ),
    window = "none",
    features = if (!rows) {
      "not recorded"
    } else {
      paste0(
        count_text(recipe$width), if (recipe$width == 1L) " column" else " columns",
        if (!is.null(recipe$columns)) paste0(": ", list_names(recipe$columns))
      )
    },
    scaling = switch(c(recipe[["scale"]], "")[1L],
      none = "none",
      sd = "each column less its mean, over its standard deviation",
      mad = "each column less its median, over its median absolute deviation",
      range = "each column mapped to the range 0 to 1",
      "not recorded"
    ),
    exclusions = if (length(recipe$empty)) paste(count_text(length(recipe$empty)), "empty rows")
  )
}

method_spec <- function(recipe) {
  metric <- c(recipe$distance, "")[1L]
  own <- recipe$kind != "foreign"
  chord <- own && recipe$linkage %in% geometric_linkages
  similarity <- switch(metric,
    cosine = "cosine similarity",
    spearman = "Spearman correlation",
    "Pearson correlation"
  )
  distance <- if (metric == "mantegna" || (chord && is_complement(metric))) {
    paste0(metric, ": sqrt(2 (1 - ", similarity, "))")
  } else if (is_complement(metric)) {
    paste0(metric, ": 1 - ", similarity)
  } else if (metric == "minkowski" && recipe$kind %in% c("rows", "series")) {
    paste("minkowski, p =", recipe$p)
  } else if (metric %in% metric_names) {
    metric
  } else {
    if (nzchar(metric)) as_code(metric) else "not recorded"
  }
  heights <- switch(recipe$linkage,
    single = "least distance between two groups",
    complete = "greatest distance between two groups",
    average = "mean distance between two groups",
    mcquitty = "mean distance, with both halves of each merge counted equally",
    ward.D = "Ward's formula on distances that are not squared",
    ward.D2 = "root of twice the rise in the sum of squares",
    centroid = ,
    median = if (own) {
      "distance between centres"
    } else {
      "squared distance between centres, if fitted on squares"
    },
    "not recorded"
  )
  known <- recipe$linkage %in% c(linkage_names, "unknown")
  list(
    distance = distance, linkage = if (known) recipe$linkage else as_code(recipe$linkage),
    heights = heights
  )
}

cut_spec <- function(groups) {
  rule <- groups$rule
  paste0(
    if (is.null(rule[["h"]])) paste("k =", rule$k) else paste("h =", format(rule[["h"]])), ": ",
    count_text(groups$k), " groups, ", cut_text(groups),
    if (rule$min_size > 1L) paste0(", of at least ", rule$min_size)
  )
}
