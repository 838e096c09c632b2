skip_if_not_installed("xts")

returns <- withr::with_seed(1, `rownames<-`(planted_returns(60, 3, 4, strength = 0), NULL))
shape <- function(tree) tree[c("merge", "height")]
offset_text <- function(x) sub("(..)$", ":\\1", format(x, "%Y-%m-%dT%H:%M:%S%z"))

# The instant, in `zone`, just before each of these days begins. It is found by looking at every
# quarter of an hour, so it owes nothing to the package or to what a zone does at midnight.
just_before <- function(days, zone) {
  vapply(as.double(days), function(day) {
    near <- 86400 * day + 900 * (-60:60)
    near[match(TRUE, as.Date(.POSIXct(near, zone), tz = zone) >= day)] - 0.01
  }, 0)
}

# Each kind of index gives a table of the 60 returns, and the instants at which they start and are
# known. Stamps and days run across a change of the clocks.
indexed <- function(kind, zone) {
  change <- as.Date(pick(list(
    "America/New_York" = c("2021-03-14", "2021-11-07"),
    "Europe/London" = c("2021-03-28", "2021-10-31"),
    "America/Sao_Paulo" = c("2018-02-18", "2018-11-04"), "Asia/Kolkata" = "2021-01-01"
  )[[zone]]))
  stamps <- .POSIXct(86400 * as.double(change) + pick(c(1800, 9000, 86400)) * (-30:29) + 3600, zone)
  days <- change + -30:29
  months <- seq(
    as.Date("2016-01-01"),
    by = if (kind == "yearqtr") "quarter" else "month", length.out = 61
  )
  index <- switch(kind,
    POSIXct = stamps,
    offsets = offset_text(stamps),
    Date = days,
    text = format(days),
    number = as.integer(format(days, "%Y%m%d")),
    yearmon = zoo::as.yearmon(months[-61]),
    yearqtr = zoo::as.yearqtr(months[-61]),
    format(months[-61], "%Y%m")
  )
  periods <- if (kind %in% c("Date", "text", "number")) c(days, days[60] + 1) else months
  edges <- if (!kind %in% c("POSIXct", "offsets")) just_before(periods, zone)
  as_zoo <- is.object(index) && runif(1) < 0.5
  list(
    table = function(x) {
      if (kind == "ts") {
        ts(x, 2016, frequency = 12)
      } else {
        if (as_zoo) xts::xts(x, index) else data.frame(index, x)
      }
    },
    known = if (is.null(edges)) as.double(stamps) else edges[-1],
    starts = if (is.null(edges)) as.double(stamps) else edges[-61] + 0.01,
    tz = if (!is.null(edges) || runif(1) < 0.5) zone, stamps = is.null(edges)
  )
}

# A way to ask about the time around an instant, with the instants at which that starts and ends.
asking <- function(near, zone) {
  local <- .POSIXct(round(near), zone)
  day <- as.Date(local, tz = zone)
  period <- function(value, by) {
    edges <- just_before(seq(as.Date(cut(day, by)), by = by, length.out = 2), zone)
    list(value = value, start = edges[1] + 0.01, end = edges[2], whole = TRUE)
  }
  instant <- function(value) {
    list(value = value, start = round(near), end = round(near), whole = FALSE)
  }
  switch(pick(1:9),
    instant(local),
    instant(.POSIXct(round(near), "Asia/Tokyo")),
    instant(offset_text(local)),
    instant(format(local, "%FT%TZ", tz = "UTC")),
    period(day, "day"),
    period(format(day), "day"),
    period(format(day, "%Y-%m"), "month"),
    period(zoo::as.yearmon(day), "month"),
    period(zoo::as.yearqtr(day), "quarter")
  )
}

# Whether `answer` ignores every row after `last`, and depends on that one.
uses_through <- function(answer, last) {
  change <- function(rows) {
    replace(returns, row(returns) %in% rows, rnorm(12 * length(rows), sd = 0.1))
  }
  expected <- answer(returns)
  identical(answer(change(setdiff(1:60, seq_len(last)))), expected) &&
    !all(replicate(3, identical(answer(change(last)), expected)))
}

for_any_times <- function(seeds, holds) {
  expect_for_seeds(seeds, function(seed) {
    zone <- pick(c("America/New_York", "Europe/London", "America/Sao_Paulo", "Asia/Kolkata"))
    kinds <- c("POSIXct", "offsets", "Date", "text", "number", "yearmon", "yearqtr", "yyyymm", "ts")
    index <- indexed(kinds[seed %% 9 + 1], zone)
    repeat {
      asked <- asking(index$starts[pick(20:50)] + pick(c(0, 0, 600, 40000)), zone)
      if (sum(index$known < asked$start) > 10) break
    }
    quietly(holds(index, asked))
  })
}

test_that("`end` uses all that is known by then and nothing else, for any index and any `end`", {
  for_any_times(1:360, function(index, asked) {
    fit <- function(x) {
      shape(hc_series(index$table(x), distance = "pearson", end = asked$value, tz = index$tz))
    }
    uses_through(fit, sum(index$known <= asked$end))
  })
})

test_that("hc_asof() uses the last fit that was known, for any index and any date", {
  for_any_times(1:90, function(index, asked) {
    in_effect <- function(x) {
      roll <- hc_roll(
        index$table(x), 6, 4, 1,
        distance = "pearson", tz = index$tz, transform = "none"
      )
      groups <- hc_asof(roll, asked$value)[1, ]
      match(groups, groups)
    }
    # A date stands for the first stamp on that day.
    begun <- sum(index$starts <= asked$start + 0.001)
    first <- index$stamps && asked$whole && !asked$start %in% index$starts
    last <- begun + first - 1
    index$known[last] <= asked$start && uses_through(in_effect, last)
  })
})

last_used <- function(x, ...) sub(".* to ", "", hc_spec(quietly(hc_series(x, ...)))$value[2])

test_that("a date or month as `end` selects what xts selects, where clocks change", {
  stamps <- as.POSIXct("2021-03-08", "America/New_York") + 1800 * 0:11999
  x <- xts::xts(withr::with_seed(1, random_rows(12000, 3)), stamps)
  for (end in c("2021-03-14", "2021-03", "2021-11-07")) {
    expect_identical(last_used(x, end = end), format(max(zoo::index(x[paste0("/", end)]))))
  }
  expect_identical(last_used(x, end = "2021-03-10 11:00"), "2021-03-10 11:00:00")
})

test_that("every time of a ts or zoo can be its `end`", {
  x <- diff(log(EuStockMarkets))
  z <- zoo::as.zoo(x)
  for (i in 100:120) {
    expected <- shape(hc_series(unclass(x)[1:i, ]))
    expect_identical(shape(hc_series(z, end = zoo::index(z)[i])), expected)
    expect_identical(shape(hc_series(x, end = time(x)[i])), expected)
  }
})

test_that("local midnights that a reader has moved to UTC are never taken for the day before", {
  days <- as.Date("2021-06-01") + 0:59
  for (zone in c("Europe/London", "Asia/Tokyo", "Etc/GMT-1")) {
    midnights <- as.POSIXct(format(days), zone)
    expect_identical(
      last_used(data.frame(offset_text(midnights), returns), end = "2021-06-30"), "2021-06-30"
    )
    moved <- data.frame(at = .POSIXct(as.double(midnights), "UTC"), returns)
    expect_refusal(last_used(moved, end = "2021-06-30"), "dates", "`tz`")
    expect_refusal(hc_asof(quietly(hc_roll(moved, 2, 20)), "2021-06-30"), "dates", "`tz`")
    expect_identical(last_used(moved, end = "2021-06-30", tz = zone), "2021-06-30")
    expect_identical(last_used(moved, end = midnights[30], tz = zone), "2021-06-30")
  }
  live <- data.frame(at = as.POSIXct(format(days), "Asia/Tokyo") + 4e4 * (1:60 == 60), returns)
  expect_identical(last_used(live, end = "2021-06-30 09:30"), "2021-06-29")
  # West of Greenwich the date is plain, but the stamp comes before the close.
  moved <- data.frame(at = .POSIXct(86400 * as.double(days) + 4 * 3600, "UTC"), returns)
  open <- as.POSIXct("2021-06-30 09:30", "America/New_York")
  expect_identical(last_used(moved, end = "2021-06-30"), "2021-06-30 04:00:00")
  expect_refusal(last_used(moved, end = open), "dates", "`tz`")
  expect_identical(last_used(moved, end = open, tz = "America/New_York"), "2021-06-29")
  withr::local_timezone("America/New_York")
  expect_identical(
    last_used(data.frame(.POSIXct(86400 * as.double(days)), returns), end = days[30]), "2021-06-30"
  )
})

test_that("stamps without a zone are not compared with an instant", {
  x <- data.frame(at = format(as.POSIXct("2021-03-10", "UTC") + 1800 * 1:60), returns)
  expect_identical(last_used(x, end = "2021-03-10 11:00"), "2021-03-10 11:00:00")
  expect_refusal(last_used(x, end = "2021-03-10T16:00:00Z"), "dates", "`tz`")
  expect_identical(
    last_used(x, end = "2021-03-10T16:00:00Z", tz = "America/New_York"), "2021-03-10 11:00:00"
  )
})

test_that("months written as numbers are months, and are joined as months", {
  months <- c(outer(1:12, 100 * 2005:2009, "+"))
  x <- `rownames<-`(returns, months)
  for (table in list(
    x, data.frame(month = months, returns), cbind(month = months, returns)[60:1, ]
  )) {
    expect_identical(
      shape(quietly(hc_series(table, end = 200712, window = 12))), shape(hc_series(x[25:36, ]))
    )
  }
  ends <- seq(as.Date("2004-02-01"), by = "month", length.out = 72) - 1
  factor <- withr::with_seed(2, matrix(rnorm(72), dimnames = list(format(ends), "F")))
  expect_identical(
    shape(hc_series(x, remove = factor)),
    shape(hc_series(returns, remove = unname(factor[13:72, ])))
  )
  expect_refusal(hc_series(returns, end = 200912), "window", "only 60 rows")
  years <- data.frame(year = 2020:1961, returns)
  expect_refusal(hc_series(years), "dates", "`time`")
  expect_identical(
    shape(hc_series(years, time = "year", end = 2000)), shape(hc_series(returns[60:21, ]))
  )
  table <- as.data.frame(hc_roll(x, 2, 24, 12))
  expect_identical(
    format(c(table$fit_end[1], table$effective_from[1])), c("2006-12-31", "2007-01-01")
  )
})

test_that("dates stored as midnights in UTC are the same dates in every zone", {
  days <- as.Date("2021-01-04") + 0:59
  for (zone in c("UTC", "")) {
    x <- xts::xts(returns, .POSIXct(86400 * as.double(days), zone))
    rows <- function(end, tz = NULL) nrow(hc_series(x, end = end, tz = tz)$data)
    expect_identical(rows("2021-02-12", "America/New_York"), 40L)
    expect_identical(rows("2021-02-12 09:30", "Asia/Tokyo"), 39L)
    expect_identical(rows(zoo::index(x)[40]), 40L)
    # The same instant as that midnight, but on the evening before.
    expect_lt(rows(as.POSIXct("2021-02-11 19:00", "America/New_York")), 40L)
  }
})

test_that("a monthly factor goes only with dates that stand for their month", {
  months <- zoo::as.yearmon(2010 + 0:59 / 12)
  factor <- zoo::zoo(returns[, 1], months)
  fit <- function(dates) shape(hc_series(xts::xts(returns[, -1], dates), remove = factor))
  expect_identical(fit(zoo::as.Date(months, frac = 1) - 2), fit(months))
  expect_identical(fit(zoo::as.Date(months)), fit(months))
  expect_error(fit(zoo::as.Date(months) + 0:2), class = "hclustkit_error_dates")
})

test_that("numbers that could be read as other times are refused", {
  refused <- function(...) expect_error(hc_series(...), class = "hclustkit_error_dates")
  refused(stats::ts(returns, 1991, frequency = 260), end = 19910228)
  refused(data.frame(year = 1960:2019, returns), time = "year", end = 199012)
  refused(data.frame(q = rep(2000:2014, each = 4) * 100 + 1:4, returns))
  refused(data.frame(year = rep(2024:2020, each = 12), month = 12:1, returns))
  refused(`rownames<-`(returns, 2019:1960))
  refused(`rownames<-`(returns, paste0(month.abb, "-", rep(14:10, each = 12))))
  refused(`rownames<-`(returns, sprintf("2021010416%02d", 59:0)))
  forwards <- `rownames<-`(returns, 1962 + 0:59 / 4)
  expect_identical(shape(hc_series(forwards)), shape(hc_series(returns)))
})

test_that("a bare date means the same beside a stamp", {
  x <- xts::xts(returns, as.POSIXct("2021-01-04 10:00", "Europe/Paris") + 86400 * 0:59)
  roll <- hc_roll(x, 3, window = 30, every = 10)
  alone <- hc_asof(roll, "2021-02-03")
  expect_false(anyNA(alone))
  expect_identical(c(hc_asof(roll, c("2021-02-03", "2021-02-03 11:00"))[1, ]), c(alone[1, ]))
})

test_that("values that are no returns do not pass because of what lies beside them", {
  codes <- replace(returns, 1:10, c(-66, -88))
  expect_error(hc_series(codes), "-88", class = "hclustkit_error")
  table <- data.frame(date = as.Date("2021-01-04") + 0:59, returns)
  table[1:40, 2] <- "null"
  expect_error(hc_series(table, time = "date"), class = "hclustkit_error_text")
})
