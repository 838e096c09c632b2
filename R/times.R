# Times are kept as numbers on a `clock`: "date" (days) or "datetime" (seconds), either of which may
# be followed by a time zone; "number" (the index of a ts or zoo); or "position" (no dates at all).

iso_pattern <- "^\\s*[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}([ T][0-9:.]+(Z|[-+][0-9:]+)?)?\\s*$"
date_like_pattern <- paste0(
  "^\\s*([0-9]{1,4}[-/. ]([0-9]{1,2}|[A-Za-z]{3,9})[-/. ][0-9]{2,4}([ T].*)?|[0-9]{4}-[0-9]{2}|",
  "[A-Za-z]{3,9}[ -][0-9]{1,2},? [0-9]{4}|([0-9]{1,2}[A-Za-z]{3}|[A-Za-z]{3,9} )[0-9]{4}|",
  "[0-9]{4}[ -]?[QM][0-9]+|",
  "(19|20)[0-9]{2}(0[1-9]|1[0-2])(0[1-9]|[12][0-9]|3[01]))\\s*$"
)

is_time <- function(x) inherits(x, c("Date", "POSIXt", "yearmon", "yearqtr"))

# Whether values are, or are meant to be, dates.
looks_like_dates <- function(x) {
  if (is_time(x) || !(is.character(x) || is.factor(x) || isTRUE(is.numeric(x) && x[1L] > 19e6))) {
    return(is_time(x))
  }
  text <- as.character(utils::head(x, 200L))
  text <- text[!is_blank(text)]
  length(text) > 0L &&
    mean(
      grepl(date_like_pattern, text, perl = TRUE, useBytes = TRUE) |
        grepl(iso_pattern, text, perl = TRUE, useBytes = TRUE)
    ) > 0.5
}

# Returns `keys` and their `clock`. `subject` names the values in a message.
read_times <- function(x, subject) {
  if (inherits(x, c("yearmon", "yearqtr"))) x <- zoo::as.Date(x)
  if (is.numeric(x) && !is.object(x) && all(x > 18000000 & x < 22000000, na.rm = TRUE)) {
    x <- as.character(x)
  }
  if (is.character(x) || is.factor(x)) x <- parse_times(as.character(x), subject)
  if (anyNA(x)) abort("dates", subject, " has no date in ", name_items(which(is.na(x)), NULL), ".")
  if (inherits(x, "POSIXt")) {
    zone <- c(attr(x, "tzone"), "")[1L]
    x <- as.POSIXct(x)
    moments <- as.POSIXlt(unique(x), tz = zone)
    if (any(moments$hour + moments$min + moments$sec > 0)) {
      return(list(keys = as.double(x), clock = c("datetime", zone)))
    }
    return(list(keys = day_of(as.double(x), c("datetime", zone)), clock = c("date", zone)))
  }
  if (inherits(x, "Date")) {
    return(list(keys = floor(as.double(x)), clock = "date"))
  }
  if (!is.numeric(x)) abort("dates", subject, " must hold dates, not ", describe(x), ".")
  list(keys = as.double(x), clock = "number")
}

parse_times <- function(text, subject) {
  # The usual case, in a tenth of the time.
  if (all(grepl("^[0-9]{4}-[0-9]{2}-[0-9]{2}$", text, perl = TRUE, useBytes = TRUE))) {
    days <- unique(text)
    parsed <- as.Date(strptime(days, "%Y-%m-%d", "UTC"))
    if (!anyNA(parsed)) {
      return(parsed[match(text, days)])
    }
  }
  distinct <- unique(text[!is_blank(text)])
  iso <- sub("^\\s*([0-9]{4})([0-9]{2})([0-9]{2})\\s*$", "\\1-\\2-\\3", distinct, useBytes = TRUE)
  iso <- sub("^\\s*([0-9]{4}-[0-9]{2})\\s*$", "\\1-01", iso, useBytes = TRUE)
  iso[!grepl(iso_pattern, iso, useBytes = TRUE)] <- NA
  day <- chartr("/.", "--", sub("[ T].*", "", trimws(iso)))
  time <- sub("^[^ T]*[ T]?", "", trimws(iso))
  offset <- gsub("^[^-+]*|:", "", time)
  time <- sub("[-+Z].*", "", time)
  time <- ifelse(nzchar(time), sub("^([0-9]+:[0-9]+)$", "\\1:00", time), "00:00:00")
  parsed <- as.POSIXct(paste(day, time), tz = "UTC", format = "%Y-%m-%d %H:%M:%OS")
  if (anyNA(parsed)) {
    abort(
      "dates", subject, " holds ", quoted(distinct[is.na(parsed)][1L]), ", which is not a date of ",
      "the form 2020-01-31. Other forms can be ambiguous, so convert them with `as.Date(format =)`."
    )
  }
  # Midnight in any zone stands for the date. Other times with an offset are moved to UTC.
  if (any(as.double(parsed) %% 86400 != 0)) {
    minutes <- strtoi(
      substr(paste0(offset, "00000"), 2L, 3L), 10L
    ) * 60 + strtoi(substr(paste0(offset, "00000"), 4L, 5L), 10L)
    parsed <- parsed - ifelse(startsWith(offset, "-"), -60, 60) * minutes
  }
  parsed[match(text, distinct)]
}

as_times <- function(keys, clock) {
  switch(clock[1L],
    date = .Date(keys),
    datetime = .POSIXct(keys, clock[2L]),
    keys
  )
}

time_text <- function(keys, clock) {
  paste0(if (clock[1L] == "position") "row ", format(as_times(keys, clock), trim = TRUE))
}

day_of <- function(keys, clock) {
  if (clock[1L] != "datetime") {
    return(keys)
  }
  moments <- unique(keys)
  as.double(as.Date(as.POSIXlt(as_times(moments, clock))))[match(keys, moments)]
}

# The times of `other` on the clock of `own`; both have `times` and a `clock`. Dates and one time a
# day go together by the day.
times_on <- function(other, own, arg) {
  if (other$clock[1L] == own$clock[1L]) {
    return(other$times)
  }
  days <- day_of(other$times, other$clock)
  own_days <- day_of(own$times, own$clock)
  if (!all(c(other$clock[1L], own$clock[1L]) %in% c("date", "datetime")) || anyDuplicated(days) ||
    anyDuplicated(own_days)) {
    abort("dates", "`", arg, "` must have the same kind of dates as the series.")
  }
  if (own$clock[1L] == "date") {
    return(days)
  }
  ifelse(
    days %in% own_days, own$times[match(days, own_days)],
    days * 86400 + own$times[1L] - own_days[1L] * 86400
  )
}

# Times that a user asks about, as `keys` on the clock of the data. One that names a whole day or
# month starts there and lasts for `span`.
keys_on <- function(x, clock, arg) {
  subject <- paste0("`", arg, "`")
  if (!clock[1L] %in% c("date", "datetime")) {
    if (!is.numeric(x) || anyNA(x)) {
      abort(
        "dates", "The data has no dates, so ", subject,
        " must be numbers: rows, or the times of a `ts`."
      )
    }
    return(list(keys = round(as.double(x), 8), span = 0))
  }
  text <- is.character(x) || is.factor(x)
  months <- if (text) grepl("^[0-9]{4}-[0-9]{2}$", x) else inherits(x, "yearmon")
  if (text) x <- parse_times(as.character(x), subject)
  if (inherits(x, c("yearmon", "yearqtr"))) x <- zoo::as.Date(x)
  if (!is_time(x) || anyNA(x)) abort("dates", subject, " must be dates, with none missing.")
  # Text and dates are read in the data's zone. Instants are moved to it.
  local <- text || inherits(x, "Date")
  x <- if (local || length(clock) == 1L) {
    as.POSIXlt(x)
  } else {
    as.POSIXlt(as.POSIXct(x), tz = clock[2L])
  }
  days <- (local & x$hour + x$min + x$sec == 0) + months * (
    30 - as.POSIXlt(as.Date(x) + 31)$mday + 1
  )
  if (clock[1L] == "date") {
    return(list(keys = as.double(as.Date(x)), span = pmax(days - 1, 0)))
  }
  if (local) x <- as.POSIXct(format(x, "%Y-%m-%d %H:%M:%OS6"), tz = clock[2L])
  list(keys = as.double(as.POSIXct(x)), span = pmax(days * 86400 - 0.001, 0))
}
