# From dates, stamps and ISO 8601 text to the times of R/times.R. Base R does all calendar work.

is_time <- function(x) inherits(x, c("Date", "POSIXt", "yearmon", "yearqtr"))

# A month or a date; then perhaps a time of day, its seconds and its offset from UTC.
iso_pattern <- paste0(
  "^\\s*(?|(\\d{4})[-/.](\\d\\d?)[-/.](\\d\\d?)|(\\d{4})-(\\d\\d)()|",
  "((?:1[89]|2[01])\\d\\d)(0[1-9]|1[0-2])([0-2]\\d|3[01]|))",
  "(?:[ T](\\d\\d?:\\d\\d)(:\\d\\d(?:[.]\\d+)?)? ?(Z|UTC|[-+]\\d\\d(?::?\\d\\d)?)?)?\\s*$"
)

# Judged by the first values. Numbers must all be dates such as 20200131, or months such as 202001.
holds_times <- function(x) {
  if (is_time(x) || !length(x) || (is.numeric(x) && !isTRUE(x[1L] > 18e4 & x[1L] < 22e6))) {
    return(is_time(x))
  }
  share <- mean(grepl(iso_pattern, as_labels(utils::head(x, 200L)), perl = TRUE, useBytes = TRUE))
  share == 1 || (share > 0.5 && !is.numeric(x))
}

# Whether text is meant as dates, in any form: most of it holds a year, a month or three numbers.
looks_dated <- function(x) {
  text <- as_text(utils::head(x, 200L))
  pattern <- paste0(
    "^(?![\\d.]{4,9}$).*(?<!\\d)(1[89]|20)\\d\\d(?!\\d)|\\d[-/. ]\\w+[-/. ]\\d|",
    "^(19|20)\\d{10,12}$|(?i)^(", paste(month.abb, collapse = "|"), ")[a-z]*[-/ ]\\d\\d$"
  )
  holds_times(text) || isTRUE(mean(grepl(pattern, text, perl = TRUE)) > 0.5)
}

# The `wall` of a text that is no date is NA.
parse_times <- function(text) {
  distinct <- unique(text)
  found <- regexpr(iso_pattern, distinct, perl = TRUE)
  start <- attr(found, "capture.start")
  end <- start + attr(found, "capture.length") - 1L
  part <- function(i, default = "") {
    value <- substring(distinct, start[, i], end[, i])
    replace(value, !nzchar(value), default)
  }
  has <- colSums(end >= start & start > 0L, na.rm = TRUE) > 0
  wall <- paste0(
    part(1L), "-", part(2L), "-", part(3L, "1"), " ", part(4L, "0:00"), part(5L, ":00")
  )
  wall <- as.double(as.POSIXct(wall, "UTC", format = "%Y-%m-%d %H:%M:%OS"))
  times <- list(unit = if (has[4L]) "stamp" else if (has[3L]) "date" else "month", wall = wall)
  if (has[6L]) {
    # In R 4.2, strptime() reads an offset only as four digits.
    offset <- substr(paste0(sub("Z|UTC", "+00", sub(":", "", part(6L))), "00"), 1L, 5L)
    shift <- as.POSIXct(paste("1970-01-01", offset), "UTC", format = "%F %z")
    times$instant <- wall + as.double(shift)
    times$wall[is.na(times$instant)] <- NA
    if (identical(times$instant, wall)) times$zone <- "UTC"
  }
  times_at(times, match(text, distinct))
}

read_times <- function(x, subject, rows = seq_along(x)) {
  if (is.numeric(x) && !is.object(x) && holds_times(x)) x <- as_labels(x)
  times <- if (is.character(x) || is.factor(x)) {
    parse_times(as_text(x))
  } else if (inherits(x, c("yearmon", "yearqtr"))) {
    list(
      unit = if (inherits(x, "yearmon")) "month" else "quarter",
      wall = month_start(round(12 * unclass(x)))
    )
  } else if (inherits(x, "POSIXt")) {
    list(unit = "stamp", instant = as.double(as.POSIXct(x)), zone = c(attr(x, "tzone"), "")[1L])
  } else if (inherits(x, "Date")) {
    list(unit = "date", wall = 86400 * floor(as.double(x)))
  } else if (is.numeric(x)) {
    number_times(x)
  } else {
    abort("dates", subject, " must hold dates, not ", describe(x), ".")
  }
  bad <- !is.finite(time_keys(times))
  if (any(bad)) {
    abort_cell(
      "dates", subject, as_text(x), bad, rows, "not a date of the form 2020-01-31",
      c(
        "Other forms can be ambiguous, so convert them with `as.Date(format =)`, and drop rows ",
        "that have no date."
      )
    )
  }
  in_zone(times, times$zone)
}

in_zone <- function(times, zone) {
  times$zone <- zone
  if (times$unit == "stamp" && !is.null(zone)) {
    if (is.null(times$instant)) {
      local <- format(.POSIXct(floor(times$wall), "UTC"), "%F %T")
      times$instant <- as.double(as.POSIXct(local, zone)) + times$wall %% 1
    }
    times$wall <- wall_in(times$instant, times$zone)
  }
  times
}

# The times of observations. Stamps that fall on midnight stand for dates.
read_index <- function(x, subject, tz, rows = seq_along(x)) {
  times <- read_times(x, subject, rows)
  if (times$unit == "month" && !inherits(x, "yearmon")) check_not_quarters(times, subject)
  # as.POSIXct() of a date is midnight in UTC, in whatever zone it is shown or the market lies.
  if (any(times$zone %in% c("", "UTC")) && all(times$instant %% 86400 == 0)) {
    times[c("wall", "zone")] <- list(times$instant, c(tz, "UTC")[1L])
  } else if (!is.null(tz)) {
    times <- in_zone(times, tz)
  }
  if (times$unit != "stamp" || !length(x)) {
    return(times)
  }
  stamps <- unique(times$wall)
  hours <- stamps %% 86400 / 3600
  # Midnights at a fixed offset are an hour off, for part of the year, in a zone with summer time.
  # A last row that was fetched during its day has a time of its own.
  date_of <- function(wall) (wall + 3600) %/% 86400
  if (any(hours == 0) && mean(hours %in% c(23, 0, 1)) > 0.9 && !anyDuplicated(date_of(stamps))) {
    times[c("unit", "wall", "midnights")] <- list("date", 86400 * date_of(times$wall), TRUE)
  } else if (is.null(tz) && identical(times$zone, "UTC")) {
    times$unsure <- midnight_doubt(stamps %/% 86400, hours)
  }
  times
}

check_not_quarters <- function(times, subject) {
  months <- unique(month_of(times$wall))
  if (length(months) > 4L && setequal(months %% 12, 0:3)) {
    abort(
      "dates", subject, " runs only from 01 to 04 in each year, so it may count quarters and not ",
      "months. Convert it with `zoo::as.yearqtr()` or `zoo::as.yearmon()`."
    )
  }
}

# readr and fread() turn local midnights into daily stamps in UTC. That leaves the "hour" of each
# close in doubt, and east of Greenwich even its "day", unless the stamps run from Monday to Friday.
midnight_doubt <- function(days, hours) {
  weekday <- as.POSIXlt(.Date(days))$wday
  if (!anyDuplicated(days) && mean(hours %% 0.25 == 0) > 0.9) {
    if (stats::median(hours) < 10) "hour" else if (0L %in% weekday || !5L %in% weekday) "day"
  }
}

# Computed times, such as those of a `ts`, agree only to within rounding.
number_times <- function(x) list(unit = "number", number = round(as.double(x), 8))

ts_times <- function(x) {
  times <- number_times(stats::time(x))
  unit <- c("month", "quarter")[match(stats::frequency(x), c(12, 4))]
  if (!is.na(unit) && all(times$number >= 1000 & times$number < 1e4)) {
    times[c("unit", "wall")] <- list(unit, month_start(round(12 * times$number)))
  }
  times
}
