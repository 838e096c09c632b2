#' Draw a dendrogram with its groups
#'
#' Groups are coloured, and numbered as in `$cluster`, and a dashed line marks the cut. Above 60
#' leaves each group is drawn as a wedge, labelled with its size, its medoid and its most common
#' annotation. The medoids are those of [summary()][summary.hc_groups], and the plot says
#' when they come from a sample.
#'
#' @param x An `hc_groups` object.
#' @param annotate A vector or factor, such as sectors, shown as a strip with a legend. It is
#'   matched by name, or else by position. In a table, the labels may be in any column, and the
#'   values are the first of the others. Beyond 12 levels the rarest are lumped together, and
#'   numbers are put in five bins.
#' @param collapse Whether to draw wedges. `NULL` decides by the number of leaves.
#' @param group The number of a group to zoom in on. One with over 150 leaves is drawn as its 20 top
#'   branches.
#' @param stability The result of [hc_stability()] for these groups. Each group's mean Jaccard
#'   overlap is written under its number.
#' @param main,ylab The title and the label of the axis.
#' @param col Colours of the groups, by group number, recycled. By default neighbours get colours
#'   that are easy to tell apart.
#' @param ... Graphical parameters for [par()], such as `cex` or `family`.
#' @return `x`, invisibly.
#' @export
#' @examples
#' groups <- hc_cut(hc_tree(USArrests, scale = "sd"), k = 4)
#' plot(groups, annotate = state.region)
#' plot(groups, annotate = state.region, collapse = TRUE)
#' plot(groups, group = 2)
plot.hc_groups <- function(x, annotate = NULL, collapse = NULL, group = NULL, stability = NULL,
                           main = NULL, ylab = "Height", col = NULL, ...) {
  groups <- check_groups(x, "x")
  unknown <- setdiff(...names(), names(graphics::par()))
  if (length(unknown)) {
    abort(
      "argument", "`...` takes only arguments of `par()`, not ", enumerate(quoted(unknown)), "."
    )
  }
  if (!is.null(collapse)) check_flag(collapse, "collapse")
  if (!is.null(group) && !(is_number(group) && group %in% group_numbers(groups))) {
    abort(
      "argument", "`group` must be one of the groups ", enumerate(group_numbers(groups)), ", not ",
      describe(group), "."
    )
  }
  overlap <- if (!is.null(stability)) stability_by_group(stability, groups)
  annotation <- if (!is.null(annotate)) annotation_by_leaf(annotate, groups)
  shown <- place_tips(shown_tree(groups, collapse, group))
  tips <- tip_labels(shown, groups, annotation)
  if (is.null(main) && !is.null(group)) main <- paste("Group", group)

  old <- graphics::par(c(list(mar = graphics::par("mar"), xpd = NA), list(...)))
  on.exit(graphics::par(old))
  cut <- if (is.null(group)) cut_height(groups)
  page <- open_page(shown, tips, annotation, cut, !is.null(overlap), !is.null(main))
  graphics::title(main = main, ylab = ylab, line = NA)

  colour_of <- group_colours(groups, shown$group, group, col)
  draw_branches(shown, colour_of, page)
  if (length(cut)) graphics::segments(0, page$clip(cut), sum(shown$width), lty = 2, col = "grey30")
  depth <- draw_group_bars(shown, colour_of, overlap, page)
  if (!is.null(annotation)) depth <- draw_annotation(shown, annotation, depth, page)
  if (page$label_cex > 0) {
    graphics::text(
      shown$x, page$below(depth + 0.3), tips$text,
      srt = 90, adj = c(1, 0.5), cex = page$label_cex
    )
  }
  notes <- c(
    tips$note, if (!is.null(overlap)) "Under each group's number: its mean Jaccard overlap."
  )
  graphics::mtext(
    paste(notes, collapse = " "), 3,
    adj = 1, cex = 0.7 * graphics::par("cex"), col = "grey30"
  )
  invisible(x)
}

cut_height <- function(groups) {
  height <- if (is.null(groups$rule[["h"]])) mean(groups$h_range) else groups$rule[["h"]]
  height[is.finite(height)]
}

# A function from groups to colours, which are dealt from left to right. Zooming keeps the colour.
group_colours <- function(groups, in_view, zoom, col) {
  numbers <- unique(if (is.null(zoom)) in_view else leaf_groups(groups)[groups$tree$order])
  numbers <- numbers[!is.na(numbers)]
  colours <- if (is.null(col)) distinct_colours(length(numbers)) else given_colours(col, numbers)
  colours <- c(colours, "grey45")
  function(group) colours[match(group, numbers, length(colours))]
}

given_colours <- function(col, numbers) {
  channels <- if (length(col)) tryCatch(grDevices::col2rgb(col, TRUE), error = function(error) NULL)
  if (is.null(channels)) abort("argument", "`col` must hold colours, not ", describe(col), ".")
  colours <- grDevices::rgb(t(channels), alpha = channels[4L, ], maxColorValue = 255)
  colours[(numbers - 1L) %% length(col) + 1L]
}

tip_labels <- function(shown, groups, annotation) {
  tree <- groups$tree
  if (!shown$collapsed) {
    return(list(text = shorten(leaf_names(tree, unlist(shown$leaves)), 30L)))
  }
  sizes <- lengths(shown$leaves)
  # A wedge for a whole group also stands for the series that were assigned to it.
  whole <- !is.na(shown$group) & !anyDuplicated(shown$group, incomparables = NA)
  text <- paste("n =", count_text(ifelse(whole, groups$size[shown$group], sizes)))
  line_break <- if (length(sizes) <= 24L) "\n" else ", "
  fit <- NULL
  if (has_data(tree) && length(sizes) <= 300L) {
    fit <- tip_medoids(shown, groups, whole)
    medoid <- paste0(if (is.null(tree$labels)) "row ", shorten(leaf_names(tree, fit$medoid), 16L))
    text <- paste0(medoid, if (is.null(annotation)) line_break else ", ", text)
  }
  if (nlevels(annotation) > 0L) {
    counts <- annotation_counts(shown, annotation)
    main <- paste0(
      round(100 * apply(counts, 2L, max) / sizes), "% ",
      shorten(levels(annotation), 22L)[max.col(t(counts), "first")]
    )
    text <- ifelse(colSums(counts) > 0, paste0(text, line_break, main), text)
  }
  list(text = text, note = if (!is.null(fit$note)) "Medoids are from a sample.")
}

# The medoid of a `whole` group is the one that summary() gives, so it comes from the same sample.
tip_medoids <- function(shown, groups, whole) {
  space <- space_of(groups$tree)
  fit <- list(medoid = integer(length(whole)))
  for (tips in Filter(length, list(which(whole), which(!whole)))) {
    tip <- rep(NA_integer_, leaf_count(groups$tree))
    tip[unlist(shown$leaves[tips])] <- rep(seq_along(tips), lengths(shown$leaves[tips]))
    part <- measure_groups(tip, space, silhouettes = FALSE)
    fit$medoid[tips] <- part$medoid
    fit$note <- c(fit$note, part$note)
  }
  fit
}

# Levels by tips.
annotation_counts <- function(shown, annotation) {
  levels <- nlevels(annotation)
  tip <- rep(seq_along(shown$leaves), lengths(shown$leaves))
  cells <- as.integer(annotation)[unlist(shown$leaves)] + levels * (tip - 1L)
  matrix(tabulate(cells, levels * length(shown$leaves)), levels)
}

# Sets margins that fit the labels, opens the plot and draws the axis. Returns the size of the
# labels (0 if they cannot be read), the floor, below(lines) for places under it, and clip(height).
open_page <- function(shown, tips, annotation, cut, has_overlap, has_title) {
  graphics::par(mar = c(0, 0, 0, 0))
  graphics::plot.new()
  line <- graphics::par("csi")
  figure <- graphics::par("fin") / line
  lines_wide <- function(text, cex) max(0, graphics::strwidth(text, "inches", cex)) / line
  right <- if (is.null(annotation)) {
    0.5
  } else {
    min(lines_wide(shorten(levels(annotation), 28L), 0.7) + 2.2, figure[1L] / 3)
  }
  room <- (figure[1L] - 4 - right) * min(shown$width) / sum(shown$width)
  cex <- min(0.8, 1.1 * room / if (any(grepl("\n", tips$text, fixed = TRUE))) 2.1 else 1)
  if (cex >= 0.25) cex <- min(cex, 0.35 * figure[2L] / lines_wide(tips$text, 1))
  if (cex < 0.25) cex <- 0
  bottom <- 2.2 + 0.8 * has_overlap + 1.1 * (!is.null(annotation)) + if (cex > 0) {
    lines_wide(tips$text, cex)
  } else {
    0
  }
  graphics::par(mar = c(bottom, 4, if (has_title) 3 else 1.2, right))
  heights <- c(0, shown$level, shown$height)
  limits <- range(heights[is.finite(heights)])
  limits[2L] <- limits[2L] + max(
    diff(limits) * if (all(is.finite(heights))) 0.02 else 0.2, diff(limits) == 0
  )
  if (length(cut)) limits[2L] <- max(limits[2L], min(cut, 1.1 * limits[2L]))
  graphics::plot.window(c(-0.015, 1) * sum(shown$width), limits, xaxs = "i", yaxs = "i")
  graphics::axis(2, las = 1, cex.axis = 0.8, mgp = c(3, 0.7, 0))
  unit <- diff(limits) / graphics::par("pin")[2L] * line
  list(
    label_cex = cex, floor = limits[1L], below = function(lines) limits[1L] - lines * unit,
    clip = function(height) pmin(pmax(height, limits[1L]), limits[2L])
  )
}

draw_branches <- function(shown, colour_of, page) {
  level <- page$clip(shown$level)
  x <- shown$child_x
  lwd <- if (length(shown$x) > 150L) 0.7 else 1.5
  graphics::segments(x[, 1L], level, x[, 2L], level, col = colour_of(shown$merge_group), lwd = lwd)
  graphics::segments(
    c(x), page$clip(c(shown$child_y)), c(x), rep(level, 2L),
    col = colour_of(c(shown$child_group)),
    lwd = lwd
  )
  wedges <- which(lengths(shown$leaves) > 1L)
  if (length(wedges)) {
    middle <- shown$x[wedges]
    half <- 0.44 * shown$width[wedges]
    colours <- colour_of(shown$group[wedges])
    graphics::polygon(
      rbind(middle - half, middle, middle + half, NA),
      rbind(page$floor, page$clip(shown$height[wedges]), page$floor, NA),
      col = colours, border = colours
    )
  }
}

# Returns the lines of margin that it has used.
draw_group_bars <- function(shown, colour_of, overlap, page) {
  runs <- rle(shown$group)
  right <- cumsum(shown$width)[cumsum(runs$lengths)]
  left <- c(0, right[-length(right)])
  gap <- 0.06 * min(shown$width)
  graphics::rect(
    left + gap, page$below(0.5), right - gap, page$below(0.2),
    col = colour_of(runs$values),
    border = NA
  )
  # A text that would overrun its bar is made smaller, and left out if that is too small to read.
  write <- function(text, lines, most, font) {
    cex <- pmin(most, 0.9 * (right - left) / graphics::strwidth(text, font = font))
    fits <- which(!is.na(runs$values) & cex >= 0.3)
    if (length(fits)) {
      graphics::text(
        (left + right)[fits] / 2, page$below(lines), text[fits],
        cex = cex[fits], font = font
      )
    }
  }
  write(as.character(runs$values), 1.05, 0.85, 2)
  if (!is.null(overlap)) write(sub("^0", "", sprintf("%.2f", overlap[runs$values])), 1.85, 0.7, 1)
  1.5 + 0.8 * !is.null(overlap)
}

# Each tip's stretch of the strip is shared out by level.
draw_annotation <- function(shown, annotation, depth, page) {
  counts <- annotation_counts(shown, annotation)
  # In another order than the groups' colours, so that the two are not taken for each other.
  colours <- distinct_colours(12L)[c(12, 11, 10, 7, 6, 5, 4, 8, 2, 1, 9, 3)]
  if (is.ordered(annotation)) colours <- grDevices::hcl.colors(nrow(counts))
  filled <- which(counts > 0L)
  if (!length(filled)) {
    return(depth)
  }
  tip <- col(counts)[filled]
  width <- shown$width[tip] * if (shown$collapsed) 0.88 else 1
  each <- width / lengths(shown$leaves)[tip]
  before <- cumsum(counts[filled]) - c(0L, cumsum(colSums(counts)))[tip]
  right <- shown$x[tip] - width / 2 + before * each
  graphics::rect(
    right - counts[filled] * each, page$below(depth + 1), right, page$below(depth + 0.2),
    col = colours[row(counts)[filled]], border = NA
  )
  present <- which(rowSums(counts) > 0L)
  corner <- graphics::par("usr")[c(2L, 4L)]
  graphics::legend(
    corner[1L], corner[2L], shorten(levels(annotation)[present], 28L),
    fill = colours[present],
    border = NA, bty = "n", cex = 0.7
  )
  depth + 1.1
}
