#' Prices and sectors of the S&P 500 members, 2011 to mid-2015
#'
#' The members are those of late 2015, so these are **survivors only**: companies that failed, were
#' bought or left the index earlier are absent. That flatters any backtest.
#'
#' @format
#' `sp500_close` is a data frame of adjusted closing prices in dollars, rounded to cents, for 501
#' stocks on 1,132 trading days from 2010-12-31 to 2015-07-01. The row names are ISO dates. A price
#' is `NA` before the stock was listed.
#'
#' `sp500_sectors` is a data frame with a row for each of those stocks: its `symbol`, and its
#' published `sector` and `subsector`.
#' @source `SP500_const` and `SP500_const_info` in the R package qrmdata, by Marius Hofert, Kurt
#'   Hornik and Alexander J. McNeil (GPL-2 | GPL-3), who collected them on 2016-01-03.
#' @seealso [sp500_px]
#' @examples
#' sp500_close[1:3, 1:5]
#' table(sp500_sectors$sector)
"sp500_close"

#' @rdname sp500_close
#' @format NULL
"sp500_sectors"

#' Daily price changes of 18 stocks
#'
#' The stocks of the clustering example in Bruce, Bruce and Gedeck, *Practical Statistics for Data
#' Scientists*, chapter 7. This table is rebuilt from public prices and is **not the book's own
#' file**: it holds the change from one adjusted close to the next, where the book has close minus
#' open. Both give the same four groups. The stocks were all S&P 500 members in late 2015, so they
#' are survivors only.
#'
#' @format A data frame of changes in dollars, for 18 stocks on 1,131 trading days from 2011-01-03
#'   to 2015-07-01. The row names are ISO dates.
#' @inherit sp500_close source
#' @seealso `vignette("stocks", package = "hclustkit")`
#' @examples
#' tree <- hclust(dist(t(sp500_px)))
#' cutree(tree, k = 4)
"sp500_px"
