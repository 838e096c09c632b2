prices <- withr::with_seed(1, prices_from(planted_returns(253)))
dates <- as.Date(rownames(prices))
fit <- function(x, ...) quietly(hc_series(x, transform = "log_return", ...))
status <- function(x, ...) {
  stats::setNames(as.data.frame(hc_cut(fit(x, ...), 2))$status, colnames(x))
}

# The rules of ?hc_series, one date and one series at a time.
by_the_rules <- function(x, max_stale, window) {
  repeats <- apply(x, 2, function(column) {
    replace(column, !is.na(column), sequence(rle(column[!is.na(column)])$lengths) - 1)
  })
  x[which(repeats > max_stale)] <- NA
  live <- t(vapply(seq_len(nrow(x)), function(i) {
    colSums(!is.na(x[max(1, i - max_stale):i, , drop = FALSE])) > 0
  }, logical(ncol(x))))
  rows <- which(rowSums(!is.na(x)) >= rowSums(live) / 2 & rowSums(!is.na(x)) > 0)
  days <- utils::tail(rows, window)
  returns <- utils::tail(diff(log(x[rows, ])), window)
  ended <- colSums(!is.na(x[utils::tail(days, max_stale), , drop = FALSE])) == 0
  covered <- colSums(live[days, ]) >= 0.9 * window & colMeans(!is.na(x[days, ])) >= 0.5
  list(returns = returns[, covered & !ended], ended = colnames(x)[ended])
}

test_that("observations, fitted series and ended ones follow the rules on any calendar", {
  expect_for_seeds(1:60, function(seed) {
    x <- prices
    for (holiday in 1:15) x[pick(1:253), sample(20, pick(3:17))] <- NA
    x[seq_len(pick(50:200)), 1] <- x[pick(200:253):253, 2] <- x[
      pick(100:200) + 0:pick(5:40), 3
    ] <- NA
    x[pick(200:253):253, 4] <- 77
    max_stale <- pick(c(3, 10))
    expected <- by_the_rules(x, max_stale, 150)
    tree <- fit(x, window = 150, max_stale = max_stale)
    same_tree(tree, correlation_tree(expected$returns), 1e-9) &&
      identical(names(which(tree$recipe$status == "ended")), expected$ended)
  })
})

test_that("markets with their own holidays are all fitted", {
  x <- prices
  x[seq(5, 253, 9), 1:6] <- x[seq(3, 253, 8), 7:12] <- NA
  expect_identical(unique(status(x)), "fitted")
  expect_silent(roll <- hc_roll(x, 4, 100, transform = "log_return"))
  expect_identical(unique(c(roll$status)), "fitted")
})

test_that("a coin that trades daily is measured from one trading day to the next", {
  days <- seq(dates[1], dates[253], 1)
  coin <- withr::with_seed(2, prices_from(random_rows(length(days), 1) / 50))
  x <- cbind(prices[match(days, dates), 1:9], coin = c(coin))
  rownames(x) <- format(days)
  expect_same_tree(fit(x), correlation_tree(diff(log(x[days %in% dates, ]))), 1e-9)
})

test_that("frozen prices get no group, and are nobody's peers", {
  x <- prices
  x[24:253, 1:4] <- rep(x[23, 1:4], each = 230)
  expect_message(tree <- hc_series(x, transform = "return"), "ended or gone stale: \"S01\"")
  groups <- hc_cut(tree, 4)
  expect_identical(which(is.na(unname(groups$cluster))), 1:4)
  expect_false(any(colnames(x)[1:4] %in% hc_peers(groups, "S05")$id))
  expect_identical(unname(quietly(predict(groups, x[, c(1, 6)]))), c(NA, groups$cluster[["S06"]]))
  expect_identical(unique(status(x, max_stale = Inf)), "fitted")
  expect_identical(status(x, window = 100)[[1]], "constant")
})

test_that("a delisted stock has no group from the first fit after it has ended", {
  x <- replace(prices, cbind(151:253, 3), NA)
  expect_message(roll <- hc_roll(x, 4, 100, 1, transform = "return"), "gone stale: \"S03\"")
  table <- as.data.frame(roll)
  table <- table[table$id == "S03", ]
  expect_identical(table$status == "ended", table$fit_end >= dates[160])
  expect_identical(is.na(table$group), table$status == "ended")
  expect_match(hc_spec(roll)$value[9], "94 ended")
})

test_that("one fit takes the universe of its last day", {
  universe <- rbind(1:20 > 5, 1:20 < 16)
  dimnames(universe) <- list(format(dates[c(1, 200)]), tolower(colnames(prices)))
  before <- fit(prices, universe = universe, end = dates[199])
  expect_identical(before[1:4], fit(prices[1:199, 6:20])[1:4])
  expect_identical(
    unname(status(prices, universe = universe)), rep(c("fitted", "outside"), c(15, 5))
  )
})
