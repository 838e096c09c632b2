# Peer groups on the stocks of qrmdata: how they track out of sample, and how long they take.
source("bench/real-tables.R", local = TRUE)
install_missing(c("qrmdata", "xts"))
quietly <- suppressMessages

# By year and stock: the correlation, about zero, of its return less the mean of all with the mean
# of its peers. NA for a year with up to 100 returns, and 0 without peers.
tracking <- function(prices, groups_on) {
  returns <- diff(log(prices))
  returns <- returns - rowMeans(returns, na.rm = TRUE)
  groups <- groups_on(rownames(returns))
  known <- which(!is.na(groups + returns))
  cell <- row(groups)[known] + nrow(groups) * groups[known]
  cell <- match(cell, unique(cell))
  peers <- array(0, dim(returns))
  peers[known] <- (rowsum(returns[known], cell)[cell] - returns[known]) /
    pmax(tabulate(cell)[cell] - 1, 1)
  by_year <- function(x) rowsum(x, substr(rownames(returns), 1, 4), na.rm = TRUE)
  r <- by_year(returns * peers) / pmax(sqrt(by_year(returns^2) * by_year(peers^2)), 1e-12)
  replace(r, by_year(0 + !is.na(returns)) <= 100, NA)
}

score <- function(market, name, prices, groups, from) {
  rolled <- inherits(groups, "hc_roll")
  r <- tracking(prices, function(dates) {
    if (rolled) hc_asof(groups, dates) else t(replicate(length(dates), match(groups, groups)))
  })
  over <- function(years) sprintf("%.3f", mean(r[as.character(years), ], na.rm = TRUE))
  fits <- if (rolled) summary(groups)
  if (rolled) fits <- fits[format(fits$fit_end, "%Y") >= from, ]
  print_row(
    market, name, over(from:2005), over(2006:2015), over(from:2015),
    if (rolled) sprintf("%.1f%%", 100 * mean(fits$turnover)) else "0",
    if (rolled) min(fits$groups) else length(unique(groups))
  )
}

cat("\n## M. Peer groups, out of sample\n\n")
print_header("Stocks", "Groups", "To 2005", "From 2006", "All", "Turnover", "Fewest groups")
stocks <- stock_prices("SP500_const")
info <- data_from("qrmdata", "SP500_const", "SP500_const_info")
info <- info[match(colnames(stocks), make.names(info$Ticker)), ]
score("S&P 500", "sectors", stocks, info$Sector, 1996)
score("S&P 500", "sub-industries", stocks, info$Subsector, 1996)
markets <- list(
  "S&P 500" = list("SP500_const", 20, 1996), "FTSE 100" = list("FTSE_const", 10, 2002),
  "Euro Stoxx 50" = list("EURSTX_const", 8, 2002), "Hang Seng" = list("HSI_const", 8, 2002)
)
for (market in names(markets)) {
  prices <- stock_prices(markets[[market]][[1]])
  k <- markets[[market]][[2]]
  rolls <- quietly(list(
    hc_roll = hc_roll(prices, k, transform = "log_return"),
    hc_peer_groups = hc_peer_groups(prices, k)
  ))
  for (name in names(rolls)) {
    score(market, paste0(name, "(k = ", k, ")"), prices, rolls[[name]], markets[[market]][[3]])
  }
}

begin_races("M. Peer groups, against plain R")
against(
  paste("hc_peer_groups,", size_text(stocks)), function() quietly(hc_peer_groups(stocks)),
  "hc_roll", time_of(function() quietly(hc_roll(stocks, 20, transform = "log_return"))), 0.5
)
source("bench/plain-peer-groups.R", local = TRUE)
source("tests/testthat/helper-weights.R", local = TRUE)
# Four years of complete prices. To make 3,000 stocks, each is repeated with noise of its own.
recent <- diff(log(stocks[nrow(stocks) - 1008:0, ]))
recent <- recent[, colSums(is.na(recent)) == 0]
for (n in c(500, 3000)) {
  returns <- recent[, rep_len(seq_len(ncol(recent)), n)] + 0.007 * normal_rows(1008, n)
  colnames(returns) <- sprintf("S%04d", seq_len(n))
  prices <- exp(apply(returns, 2, cumsum))
  versus <- function(work, ours, plain, agree = all.equal) {
    race(paste0(work, ", ", n, " stocks"), ours, list("plain R" = plain), 10, agree)
  }
  ends <- tail(which(!duplicated(substr(rownames(prices), 1, 7), fromLast = TRUE)), 12)
  versus(
    "hc_peer_groups, 12 fits",
    function() hc_peer_groups(prices, 20, rownames(prices)[ends], window = 756),
    function() lapply(ends, plain_peer_groups, prices = prices),
    function(ours, theirs) same_merges(ours$trees[[12]], theirs[[12]]$tree)
  )
  region <- stats::setNames(rep_len(c("US", "Europe", "Asia"), n), colnames(prices))
  versus("hc_series, weekly, less regions", function() {
    hc_series(prices, transform = "log_return", period = "week", remove = region)
  }, function() plain_weekly_tree(prices, region), function(ours, theirs) {
    all.equal(sum(ours$height), sum(theirs$height), tolerance = 1e-4)
  })
  groups <- hc_cut(hc_series(returns, window = 756), n / 25)
  window <- tail(returns, 756)
  versus("hc_cor", function() hc_cor(groups), function() cor(window, method = "spearman"))
  versus("hc_peers of all", function() hc_peers(groups, within = FALSE)$id, function() {
    r <- cor(window, method = "spearman")
    c(apply(r, 2, function(own) colnames(r)[order(own, decreasing = TRUE)[2:11]]))
  }, function(ours, theirs) mean(ours == theirs) > 0.999)
  for (method in c("hrp", "herc", "nco")) {
    versus(
      paste("hc_weights,", method), function() quietly(hc_weights(groups, method)),
      function() plain_weights(groups, method, cov(window)),
      # Large groups are shrunk under "nco".
      function(ours, theirs) cor(ours, theirs) > if (method == "nco") 0.7 else 1 - 1e-12
    )
  }
  roll <- hc_peer_groups(prices)
  long <- data.frame(date = as.Date(rownames(prices)), id = rep(colnames(prices), each = 1008))
  versus(
    "augment", function() generics::augment(roll, long, "date", "id")$.cluster,
    function() plain_join(as.data.frame(roll), long),
    function(ours, theirs) identical(as.integer(levels(ours))[ours], theirs)
  )
}
