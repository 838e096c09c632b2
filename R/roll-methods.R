fit_dates <- function(roll) {
  at <- function(observation, edge) as_times(times_at(roll$times, observation), edge)
  data.frame(
    fit_end = at(roll$ends, known_at), effective_from = at(roll$ends + roll$settings$lag, starts_at)
  )
}

#' @export
as.data.frame.hc_roll <- function(x, ...) {
  roll <- check_roll(x, "x")
  data.frame(
    lapply(fit_dates(roll), rep, each = ncol(roll$group)),
    id = colnames(roll$group), group = c(t(roll$group)), status = c(t(roll$status))
  )
}

#' @export
summary.hc_roll <- function(object, ...) {
  roll <- check_roll(object, "object")
  now <- roll$group
  before <- now[c(NA, seq_len(nrow(now) - 1L)), , drop = FALSE]
  count <- function(x) as.integer(rowSums(x, na.rm = TRUE))
  both <- count(!is.na(now + before))
  data.frame(
    fit_dates(roll),
    series = count(!is.na(now)), groups = apply(now, 1L, function(g) length(unique(g[!is.na(g)]))),
    entered = count(!is.na(now) & is.na(before)), left = count(is.na(now) & !is.na(before)),
    moved = count(now != before), turnover = count(now != before) / replace(both, both == 0L, NA)
  )
}

#' @export
print.hc_roll <- function(x, ...) {
  spec <- roll_spec(check_roll(x, "x"))
  turnover <- mean(summary(x)$turnover, na.rm = TRUE)
  writeLines(strwrap(c(
    paste0("Walk-forward groups of ", spec$universe, ", with k = ", x$settings$k), spec$window,
    if (!is.nan(turnover)) {
      paste0("Mean turnover: ", format(100 * turnover, digits = 3), "% of series a fit")
    }
  ), exdent = 2))
  invisible(x)
}

roll_spec <- function(roll) {
  settings <- roll$settings
  span <- time_text(roll$times, range(roll$ends))
  reasons <- c(
    too_short = "too short", ended = "ended", constant = "constant",
    outside = "outside the universe",
    no_group = "otherwise without a group"
  )
  left_out <- table(factor(roll$status, names(reasons), reasons))
  left_out <- left_out[left_out > 0L]
  c(series_features(roll$recipe), method_spec(roll$recipe), list(
    universe = paste0(
      count_text(ncol(roll$group)), " series",
      if (settings$has_universe) ", in a point-in-time universe"
    ),
    window = paste0(
      length(roll$ends), " windows of ", settings$window, " observations, one every ",
      settings$every,
      ", ending ", span[1L], " to ", span[2L], "; each takes effect ", settings$lag, " later"
    ),
    cut = paste0(
      "k = ", settings$k,
      if (settings$min_size > 1L) paste(", groups of at least", settings$min_size),
      if (!is.null(settings$margin)) paste(", moves need a margin of", settings$margin)
    ),
    exclusions = if (length(left_out)) {
      paste("over all fits,", paste(count_text(c(left_out)), names(left_out), collapse = ", "))
    }
  ))
}

#' @export
plot.hc_roll <- function(x, main = "Groups over time", ...) {
  roll <- check_roll(x, "x")
  # Series that end up together lie together, and then those that were together before.
  order <- do.call(order, c(rev(asplit(roll$group, 1L)), decreasing = TRUE))
  group <- roll$group[, order, drop = FALSE]
  numbers <- unique(c(group[nrow(group), ], group))
  numbers <- numbers[!is.na(numbers)]
  shown <- as_times(roll$times, starts_at)
  times <- as.double(shown)
  starts <- times[pmin(roll$ends + roll$settings$lag, length(times))]
  pace <- roll$settings$every * mean(diff(times))
  edges <- c(
    starts + cumsum(duplicated(starts)) * pace, max(starts) + (sum(duplicated(starts)) + 1) * pace
  )
  labelled <- ncol(group) <= 60L
  labels <- shorten(colnames(group), 16L)
  old <- graphics::par(
    mar = c(4, if (labelled) 1.5 + 0.45 * max(nchar(labels)) else 2.5, 3, 3), mgp = c(2.3, 0.6, 0)
  )
  on.exit(graphics::par(old))
  plot(
    shown[1L] + (range(edges) - times[1L]), c(0.5, ncol(group) + 0.5),
    type = "n", xaxs = "i", yaxs = "i", yaxt = "n", xlab = "In effect on", ylab = "", main = main,
    ...
  )
  if (length(numbers)) {
    graphics::image(
      edges, 0:ncol(group) + 0.5, array(match(group, numbers), dim(group)),
      col = distinct_colours(length(numbers)), breaks = 0:length(numbers) + 0.5, add = TRUE
    )
  }
  if (labelled) {
    graphics::axis(
      2, seq_along(labels), labels,
      las = 1, tick = FALSE, cex.axis = 0.7, gap.axis = 0
    )
  } else {
    graphics::mtext(paste(count_text(ncol(group)), "series, sorted by their last group"), 2, 1)
  }
  runs <- rle(unname(group[nrow(group), ]))
  graphics::axis(
    4, cumsum(runs$lengths) - runs$lengths / 2 + 0.5, runs$values,
    las = 1, tick = FALSE,
    cex.axis = 0.7, gap.axis = 0
  )
  graphics::mtext("Last group", 4, 1.8)
  invisible(x)
}
