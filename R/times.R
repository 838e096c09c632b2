# Times are kept as numbers on a `clock`: "date" (days), "datetime" (seconds, with a time zone),
# "number" (the index of a ts or zoo) or "position" (no dates at all).

iso_pattern <- "^\\s*[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}([ T][0-9:.]+Z?)?\\s*$"
date_like_pattern <- paste0(
  "^\\s*([0-9]{1,4}[-/. ]([0-9]{1,2}|[A-Za-z]{3,9})[-/. ][0-9]{2,4}([ T].*)?|[0-9]{4}-[0-9]{2}|",
  "[A-Za-z]{3,9}[ -][0-9]{1,2},? [0-9]{4}|[A-Za-z]{3,9} [0-9]{4}|(19|20)[0-9]{6})\\s*$"
)

is_time <- function(x) inherits(x, c("Date", "POSIXt", "yearmon", "yearqtr"))

# Whether values are, or are meant to be, dates.
looks_like_dates <- function(x) {
  if (is_time(x) || !(is.character(x) || is.factor(x))) {
    return(is_time(x))
  }
  text <- as.character(utils::head(x, 200L))
  text <- text[!is_blank(text)]
  length(text) > 0L &&
    mean(
      grepl(date_like_pattern, text, useBytes = TRUE) | grepl(iso_pattern, text, useBytes = TRUE)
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
    moments <- unique(x)
    days <- as.Date(as.POSIXlt(moments, tz = zone))
    # One time a day is a date, whatever the hour.
    if (anyDuplicated(days)) {
      return(list(keys = as.double(x), clock = c("datetime", zone)))
    }
    x <- days[match(as.double(x), as.double(moments))]
  }
  if (inherits(x, "Date")) {
    return(list(keys = floor(as.double(x)), clock = "date"))
  }
  if (!is.numeric(x)) abort("dates", subject, " must hold dates, not ", describe(x), ".")
  list(keys = as.double(x), clock = "number")
}

parse_times <- function(text, subject) {
  distinct <- unique(text[!is_blank(text)])
  iso <- sub("^\\s*([0-9]{4})([0-9]{2})([0-9]{2})\\s*$", "\\1-\\2-\\3", distinct, useBytes = TRUE)
  iso <- sub("^\\s*([0-9]{4}-[0-9]{2})\\s*$", "\\1-01", iso, useBytes = TRUE)
  iso[!grepl(iso_pattern, iso, useBytes = TRUE)] <- NA
  day <- chartr("/.", "--", sub("[ T].*", "", trimws(iso)))
  time <- sub("Z$", "", sub("^[^ T]*[ T]?", "", trimws(iso)))
  time <- ifelse(nzchar(time), sub("^([0-9]+:[0-9]+)$", "\\1:00", time), "00:00:00")
  parsed <- as.POSIXct(paste(day, time), tz = "UTC", format = "%Y-%m-%d %H:%M:%OS")
  if (anyNA(parsed)) {
    abort(
      "dates", subject, " holds ", quoted(distinct[is.na(parsed)][1L]), ", which is not a date of ",
      "the form 2020-01-31. Other forms can be ambiguous, so convert them with `as.Date(format =)`."
    )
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

# Times that a user asks about, on the clock of the data. A bare date covers its whole day if
# `whole_day`, and otherwise means its start.
keys_on <- function(x, clock, arg, whole_day = FALSE) {
  subject <- paste0("`", arg, "`")
  if (!clock[1L] %in% c("date", "datetime")) {
    if (!is.numeric(x) || anyNA(x)) {
      abort(
        "dates", "The data has no dates, so ", subject,
        " must be numbers: rows, or the times of a `ts`."
      )
    }
    return(as.double(x))
  }
  text <- is.character(x) || is.factor(x)
  if (text) x <- parse_times(as.character(x), subject)
  if (inherits(x, c("yearmon", "yearqtr"))) x <- zoo::as.Date(x)
  if (!is_time(x) || anyNA(x)) abort("dates", subject, " must be dates, with none missing.")
  if (clock[1L] == "date") {
    return(floor(as.double(as.Date(as.POSIXlt(x)))))
  }
  bare <- inherits(x, "Date") | (text & as.double(x) %% 86400 == 0)
  if (text || inherits(x, "Date")) {
    x <- as.POSIXct(format(as.POSIXlt(x), "%Y-%m-%d %H:%M:%OS6"), tz = clock[2L])
  }
  as.double(as.POSIXct(x)) + whole_day * bare * 86399.999
}
