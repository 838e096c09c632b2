returns <- withr::with_seed(1, planted_returns(200, strength = 0.45))
prices <- prices_from(returns)
days <- as.Date(rownames(returns))
fit_ends <- function(...) summary(quietly(hc_roll(...)))$fit_end

# Series by groups: the correlation with the mean of the other members, all standardised.
tracking_of <- function(x, group) {
  z <- scale(x)
  outer(seq_along(group), sort(unique(group)), Vectorize(function(i, g) {
    others <- setdiff(which(group == g), i)
    if (length(others)) cor(z[, i], rowMeans(z[, others, drop = FALSE])) else 0
  }))
}

test_that("a calendar fit ends on the last observation of a period that is over", {
  last_of <- function(format) days[!duplicated(format(days, format), fromLast = TRUE)]
  months <- last_of("%Y-%m")
  expect_identical(fit_ends(returns, 4, 30, "month"), months[2:9])
  expect_identical(fit_ends(returns, 4, 30, "Week"), last_of("%G-%V")[-(1:5)])
  expect_identical(fit_ends(returns, 4, 30, "quarter"), months[c(3, 6, 9)])
  # 29 May 2020 is a Friday, and the day before is as if a holiday followed.
  through <- function(day) returns[days <= day, ]
  expect_identical(max(fit_ends(through("2020-05-29"), 4, 30, "month")), months[5])
  expect_identical(max(fit_ends(through("2020-05-28"), 4, 30, "month")), months[4])
  told <- fit_ends(through("2020-05-28"), 4, 30, "month", end = "2020-05")
  expect_identical(max(told), months[5] - 1)
  dates <- c("2020-05-31", "2020-01-07", "2020-04-15", "2020-05-30", "2031-01-01")
  expect_identical(fit_ends(returns, 4, 30, dates), as.Date(c("2020-04-15", "2020-05-29")))
  weekly <- fit_ends(prices, 4, 20, 4, transform = "return", period = "week")
  expect_identical(weekly, days[seq(105, 200, 20)])
})

test_that("a day of stamps ends a period only at its usual hour", {
  at <- as.POSIXct(paste(rep(days[1:20], each = 10), paste0(8:17, ":00")), "Asia/Tokyo")
  x <- data.frame(at, returns, row.names = NULL)
  expect_identical(fit_ends(x, 4, 30, "week"), at[c(50, 100, 150, 200)])
  expect_identical(fit_ends(x[1:197, ], 4, 30, "week"), at[c(50, 100, 150)])
})

test_that("kept trees are those of hc_series(), on windows that grow", {
  x <- prices[, 20:1]
  x[1:70, 3] <- NA
  for (period in list(NULL, "week")) {
    for (refine in c(FALSE, TRUE)) {
      how <- list(
        transform = "log_return", period = period, halflife = 20, volatility = 9, remove = "mean",
        min_obs = 5
      )
      window <- c(12, 20) * if (is.null(period)) 5 else 1
      roll <- quietly(do.call(
        hc_roll, c(list(x, 4, window, "month", refine = refine, keep_trees = TRUE), how)
      ))
      sizes <- vapply(roll$trees, function(tree) length(tree$recipe$days), 0L)
      expect_true(sizes[1] < window[2] && max(sizes) == window[2])
      for (end in names(roll$trees)) {
        tree <- quietly(do.call(hc_series, c(list(x, window = sizes[end], end = end), how)))
        expect_equal(roll$trees[[end]][1:4], tree[1:4])
      }
      expect_equal(hc_cor(roll), hc_cor(tree))
      expect_equal(hc_cor(roll$trees[[end]], x), hc_cor(tree))
    }
  }
})

test_that("refined series are in the groups that they track best, and their status says so", {
  skip_if_not_installed("clue")
  roll <- hc_roll(returns, 4, 40, 20, distance = "pearson", refine = TRUE, keep_trees = TRUE)
  for (i in seq_along(roll$ends)) {
    x <- returns[roll$ends[i] - 39:0, ]
    group <- match(roll$group[i, ], sort(unique(roll$group[i, ])))
    free <- tabulate(group)[group] > 2
    expect_identical(max.col(tracking_of(x, group))[free], group[free])
    cut <- stats::cutree(roll$trees[[i]], 4)
    fitted <- roll$status[i, ] == "fitted"
    expect_identical(hc_compare(unname(cut[fitted]), group[fitted])$ari, 1)
    expect_equal(sum(fitted), sum(table(cut, group)[
      cbind(1:4, clue::solve_LSAP(table(cut, group), maximum = TRUE))
    ]))
  }
  expect_setequal(roll$status, c("fitted", "moved"))
})

test_that("a margin steadies refined groups, keeps all alive, and follows a real change", {
  steady <- function(x, margin, k = 4) hc_roll(x, k, 40, 5, margin = margin, refine = TRUE)
  moves <- function(margin) sum(summary(steady(returns, margin))$moved)
  expect_lt(moves(0.15), moves(NULL) / 2)
  roll <- steady(returns, 0.15)
  held <- roll$status == "held"
  expect_true(any(held) && all((roll$group == rbind(NA, roll$group[-33, ]))[held]))
  strong <- withr::with_seed(2, planted_returns(200, strength = 2))
  after <- order(order(rep(1:4, 5)))
  strong[101:200, ] <- strong[101:200, after]
  expect_identical(hc_compare(unname(steady(strong, 0.05)$group[33, ]), rep(1:4, 5))$ari, 1)
  strong[121:200, after <= 5] <- NA
  for (k in c(1, 4, 9)) expect_equal(summary(quietly(steady(strong, 5, k)))$groups, rep(k, 33))
})

test_that("peer groups ignore the order of columns, the threads and the form of the table", {
  x <- replace(prices, 1:80, NA)
  fit <- function(x) quietly(hc_peer_groups(x, 5, window = c(40, 90), min_obs = 20))
  roll <- fit(x)
  expect_identical(fit(x[, 20:1])$group[, 20:1], roll$group)
  expect_identical(hc_weights(fit(x[, 20:1]))[, 20:1], hc_weights(roll))
  long <- data.frame(stock = rep(colnames(x), each = 200), day = days, close = c(x))
  expect_identical(fit(long[4000:1, ])$group, roll$group)
  expect_same_bits_everywhere(function() list(fit(x)$group, hc_weights(fit(x))))
  expect_match(toString(hc_spec(roll)$value), "every month.*mean of all.*volatility.*age.*margin")
})

test_that("the settings follow the pace of the data, and `...` overrides them", {
  x <- sp500_close[1:20]
  window <- function(...) quietly(hc_peer_groups(..., k = 3))$settings$window
  expect_identical(window(x), c(252L, 756L))
  expect_identical(window(x, period = "week"), c(52L, 260L))
  expect_identical(window(x[seq(1, 1132, 5), ]), c(52L, 260L))
  expect_identical(window(x[seq(1, 1132, 21), ]), c(24L, 120L))
  plain <- quietly(hc_peer_groups(
    x, 3, 21,
    window = 252, halflife = NULL, volatility = NULL, remove = NULL, margin = NULL, refine = FALSE
  ))
  expected <- quietly(hc_roll(x, 3, transform = "log_return", distance = "pearson"))
  expect_identical(plain$group, expected$group)
})

test_that("nothing after day t changes a group or a weight in effect up to t + lag", {
  expect_for_seeds(1:40, function(seed) {
    x <- prices_from(planted_returns(130, strength = 0.4))
    x[sample(length(x), pick(c(0, 30)))] <- NA
    x[seq_len(pick(10:80)), 2] <- x[pick(50:110):130, 9] <- NA
    t <- pick(75:120)
    one_of <- function(...) pick(list(...))[[1]]
    period <- one_of(NULL, NULL, "week")
    factors <- planted_returns(130, 2, 1)[if (is.null(period)) TRUE else seq(5, 130, 5), ]
    regions <- stats::setNames(rep(c("a", "b"), 11), c(colnames(x), "A", "B"))
    settings <- list(
      k = 4, window = c(8, 12) * if (is.null(period)) 4 else 1, lag = pick(1:3), min_obs = 5,
      every = one_of(2, "week", "month", rownames(x)[c(60, t, 125)]), period = period,
      margin = one_of(NULL, 0.05), refine = one_of(TRUE, TRUE, FALSE), halflife = one_of(NULL, 15),
      volatility = one_of(NULL, 5), remove = one_of(NULL, "mean", "market", regions, factors),
      distance = one_of("pearson", "spearman", function(x) cor(replace(x, is.na(x), 0)))
    )
    method <- pick(c("hrp", "herc", "nco"))
    asked <- rownames(x)[seq_len(t + settings$lag)]
    in_effect <- function(x, change = identity) {
      if (is.matrix(settings$remove)) settings$remove <- change(factors)
      roll <- quietly(do.call(hc_peer_groups, c(list(change(x)), settings)))
      both <- rbind(hc_asof(roll, asked), quietly(hc_weights(roll, method, dates = asked)))
      both[, sprintf("S%02d", 1:20)]
    }
    later <- function(m) (rownames(m) > rownames(x)[t])[row(m)]
    expected <- in_effect(x)
    !all(is.na(expected)) &&
      identical(in_effect(x, function(m) replace(m, later(m), sample(m[later(m)]))), expected) &&
      identical(in_effect(x, function(m) m[rownames(m) <= rownames(x)[t], ]), expected) &&
      identical(in_effect(cbind(A = replace(x[, 1], seq_len(t), NA), x)), expected)
  })
})

test_that("augment() adds the group in effect to each row of a long table", {
  roll <- hc_roll(returns, 4, 60, 20)
  long <- data.frame(
    signal = 1, ticker = rep(colnames(returns), each = 200), day = days
  )[withr::with_seed(1, sample(4000, 500)), ]
  expected <- hc_asof(roll, days)[cbind(format(long$day), long$ticker)]
  groups_in <- function(data, ...) {
    as.integer(as.character(quietly(generics::augment(roll, data, ...))$.cluster))
  }
  expect_message(joined <- generics::augment(roll, long, time = "day"), "\"ticker\" as the id")
  expect_identical(joined[1:3], long)
  expect_identical(groups_in(long), expected)
  typed <- transform(long, day = format(day), ticker = factor(tolower(ticker)))
  typed$day[1] <- ""
  typed$ticker[2] <- NA
  expect_identical(groups_in(typed), replace(expected, 1:2, NA))
  long$ticker[3] <- "{new}"
  expect_message(generics::augment(roll, long, "day", "ticker"), "{new}", fixed = TRUE)
  expect_identical(groups_in(long[0, ], "day", "ticker"), integer())
})

test_that("groups are named after their medoids, in colours of their own", {
  roll <- hc_roll(returns, 14, 30, 10)
  groups <- generics::tidy(roll)
  expected <- summary(hc_cut(hc_series(returns, window = 30), 14))
  last <- groups[groups$fit_end == days[200], ]
  expect_identical(last$size[match(expected$medoid, last$medoid)], expected$size)
  expect_identical(unname(roll$group[18, last$medoid]), last$group)
  lives <- group_lives(roll)
  colours <- many_colours(max(lives$colour))[lives$colour[match(groups$group, lives$group)]]
  expect_identical(anyDuplicated(paste(groups$fit_end, colours)), 0L)
  expect_lt(max(lives$colour), nrow(lives))
  named <- lives[lives$last == 18, ]
  expect_identical(unname(roll$group[18, sub(".* ", "", named$name)]), named$group)
})

test_that("each group has one medoid and keeps its least size, whatever a margin holds back", {
  for (refine in c(FALSE, TRUE)) {
    roll <- hc_roll(returns, 6, 30, 5, margin = 0.05, refine = refine)
    expect_false(anyNA(generics::tidy(roll)$medoid))
    expect_equal(rowSums(roll$medoid), summary(roll)$groups)
  }
  roll <- quietly(hc_peer_groups(sp500_close[1:60], 10, min_size = 4))
  expect_false("no_group" %in% roll$status)
  expect_gte(min(generics::tidy(roll)$size), 4)
})

test_that("on the last weekdays of months, a live run has the groups of the backtest", {
  x <- sp500_close[!duplicated(substr(rownames(sp500_close), 1, 7), fromLast = TRUE), 1:12]
  fit <- function(x) quietly(hc_peer_groups(x, 3, margin = NULL, refine = FALSE))
  # These months end on a Friday before their last day, or are followed by one that does.
  for (t in match(c("2013-07-31", "2013-08-30", "2014-05-30", "2015-01-30"), rownames(x))) {
    following <- rownames(x)[t + 1]
    expect_identical(hc_asof(fit(x[1:t, ]), following), hc_asof(fit(x), following))
  }
})
