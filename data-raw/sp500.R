# Builds data/ from the CRAN package qrmdata (Hofert, Hornik and McNeil; GPL-2 | GPL-3).
# Usage, from the repository's root: Rscript data-raw/sp500.R
source("tools/setup.R")
install_missing(c("qrmdata", "xts"))
loadNamespace("xts")

qrm <- new.env()
data("SP500_const", package = "qrmdata", envir = qrm)

prices <- qrm$SP500_const["2010-12-31/2015-07-01"]
sp500_close <- data.frame(zoo::coredata(prices), row.names = format(zoo::index(prices)))
# Four members were listed only after the period.
sp500_close <- sp500_close[colSums(!is.na(sp500_close)) > 0]

# The table of sectors writes BRK-B where the prices have BRK.B.
info <- qrm$SP500_const_info
info <- info[match(names(sp500_close), chartr("-", ".", info$Ticker)), ]
stopifnot(!anyNA(info))
sp500_sectors <- data.frame(
  symbol = names(sp500_close),
  sector = as.character(info$Sector),
  subsector = as.character(info$Subsector)
)

textbook <- c(
  "GOOGL", "AMZN", "AAPL", "MSFT", "CSCO", "INTC", "CVX", "XOM", "SLB", "COP", "JPM", "WFC", "USB",
  "AXP", "WMT", "TGT", "HD", "COST"
)
sp500_px <- as.data.frame(round(diff(as.matrix(sp500_close[textbook])), 2))

dir.create("data", showWarnings = FALSE)
for (name in c("sp500_close", "sp500_sectors", "sp500_px")) {
  save(list = name, file = file.path("data", paste0(name, ".rda")), compress = "xz")
}
