clean <- USArrests[1:12, ]
expected <- hc_tree(clean, scale = "sd")
fields <- c("merge", "height", "order", "labels")

through_csv <- function(lines, read = utils::read.csv, ...) {
  read(withr::local_tempfile(lines = lines), ...)
}

csv_lines <- function(x, write = utils::write.csv, ...) utils::capture.output(write(x, ...))

expect_clean_tree <- function(x, labels = expected$labels) {
  tree <- suppressMessages(hc_tree(x, scale = "sd"))
  expect_identical(tree[fields], c(expected[fields[1:3]], list(labels = labels)))
}

test_that("one column of text, factors, dates or ids gives the labels", {
  states <- rownames(clean)
  bare <- data.frame(clean, row.names = NULL)
  expect_clean_tree(data.frame(bare, state = states))
  expect_clean_tree(data.frame(state = factor(states), bare))
  expect_clean_tree(
    data.frame(day = as.Date("2020-01-01") + 0:11, bare), sprintf("2020-01-%02d", 1:12)
  )
  expect_clean_tree(data.frame(customer_id = 1000 * (1:12), bare), paste0(1:12, "000"))
  expect_clean_tree(data.frame(ID = 12:1, state = states, bare))
  expect_message(hc_tree(data.frame(id = 1:12, bare), scale = "sd"), "column \"id\"")
})

test_that("tables as they are saved give the clean tree", {
  lines <- csv_lines(clean)
  expect_clean_tree(through_csv(lines))
  expect_clean_tree(through_csv(c(lines[1:4], ",,,,", lines[-(1:4)], ",,,,")))
  expect_clean_tree(through_csv(paste0(lines, ",,")))
  expect_clean_tree(through_csv(csv_lines(clean, utils::write.csv2), utils::read.csv2))
  skip_if_not_installed("readr")
  expect_clean_tree(suppressMessages(through_csv(lines, readr::read_csv, lazy = FALSE)))
  skip_if_not_installed("data.table")
  expect_clean_tree(through_csv(lines, data.table::fread))
  named <- structure(USArrests, class = c("data.table", "data.frame"))
  expect_identical(labels(dist(named)), labels(stats::dist(named)))
})

test_that("64-bit integers are read by value", {
  skip_if_not_installed("bit64")
  wide <- transform(clean, Assault = bit64::as.integer64(Assault))
  expect_clean_tree(wide)
  expect_identical(c(dist(wide)), c(dist(clean)))
})

test_that("rows keep their numbers when empty ones between them are dropped", {
  x <- data.frame(a = c(1, NA, 2, 9), b = c(1, NA, 3, 8))
  expect_message(tree <- hc_tree(x, weights = c(1, NA, 1, 2)), "empty row 2")
  expect_identical(tree$labels, c("1", "3", "4"))
})

test_that("ambiguous tables are refused with the column and the cause", {
  numbered <- csv_lines(data.frame(clean, row.names = NULL))
  expect_refusal(hc_tree(through_csv(numbered)), "row_numbers", "row.names = 1")
  commas <- through_csv(csv_lines(clean[3:4], utils::write.csv2, row.names = FALSE), sep = ";")
  expect_refusal(hc_tree(commas), "text", "Column \"Rape\"")
  expect_refusal(hc_tree(data.frame(a = 1:3, share = c("3%", "4%", "9%"))), "text", "read as text")
  expect_refusal(hc_tree(data.frame(a = 1:3, b = c("1.5", "2.5", "oops"))), "text", "\"oops\"")
  expect_refusal(hc_tree(rbind(clean, Total = colSums(clean))), "total", "\"Total\"")
  expect_refusal(hc_tree(data.frame(a.b = c("1;2", "3;4"))), "text", "`sep`")
  expect_refusal(hc_tree(iris), "text", "\"setosa\" is repeated")
  expect_refusal(
    hc_tree(data.frame(a = 1:2, "{b}" = c("x", "y"), c = c("u", "v"), check.names = FALSE)), "text",
    "\"{b}\" and \"c\""
  )
  expect_refusal(hc_tree(data.frame(a = c("x", "y"))), "input", "no numeric column")
})

test_that("only a name that says so lets numbers as text be labels", {
  expect_refusal(hc_tree(data.frame(Paid = c("1,5", "2,5", "30,5"), x = 1:3)), "text", "\"Paid\"")
  expect_identical(hc_tree(data.frame(zip_code = c("01", "02"), x = 1:2))$labels, c("01", "02"))
})

test_that("numeric ids are labels everywhere, and never positions", {
  x <- data.frame(id = c(3, 1e5, 1, 2), a = c(0, 1, 10, 12))
  groups <- hc_cut(quietly(hc_tree(x)), 2)
  expect_identical(hc_peers(groups, 3)$id, "100000")
  expect_identical(
    as.integer(generics::augment(groups, x[c(4, 1, 3, 2), ])$.cluster), c(2L, 1L, 2L, 1L)
  )
})

test_that("a table in another order is joined to the tree by label", {
  table <- data.frame(state = rownames(clean), clean, row.names = NULL)
  table <- `rownames<-`(table[order(table$Murder), ], NULL)
  bare <- hc_cut(hc_tree(clean, scale = "sd", keep_data = FALSE), 3)
  expect_equal(summary(bare, data = table), summary(hc_cut(expected, 3)))
  unlabelled <- data.frame(a = c(1, 9, 2, 8))
  sorted <- unlabelled[order(unlabelled$a), , drop = FALSE]
  expect_identical(
    as.integer(generics::augment(hc_cut(hc_tree(unlabelled), 2), sorted)$.cluster),
    c(1L, 1L, 2L, 2L)
  )
})

test_that("a table with empty rows still lines up with its tree", {
  x <- data.frame(a = c(1, 2, NA, 8, 9), b = c(1, 3, NA, 7, 9))
  groups <- hc_cut(quietly(hc_tree(x, "average")), 2)
  expect_equal(summary(groups, data = x), summary(groups))
  expect_identical(predict(groups, x), c(1L, 1L, NA, 2L, 2L))
  expect_identical(
    intersect(text_drawn(plot(groups, annotate = letters[1:5])), letters), c("a", "b", "d", "e")
  )
  expect_identical(
    predict(hc_cut(hc_tree(c(1, 2, 8), "average"), 2), data.frame(v = c(1, NA, 8))), c(1L, NA, 2L)
  )
  x$b <- cbind(x$b, 1:5)
  expect_length(hc_tree(x, "average")$order, 5)
})

test_that("a last label that only starts like a total is a label", {
  labels <- c("a", "b", "c", "Sum\u00e9")
  x <- data.frame(a = c(1.5, 2, 4, 8), b = c(3, 1.5, 7, 2), row.names = labels)
  expect_identical(hc_tree(x)$labels, labels)
})

test_that("prices set with a thin space are not taken for labels", {
  x <- data.frame(price = paste0("\u20ac\u2009", 1:4), a = c(1.5, 2, 4, 9))
  expect_refusal(hc_tree(x), "text", "\"price\"")
})

test_that("a key is never a feature, whatever it is called", {
  bare <- data.frame(USArrests, row.names = NULL)
  keyed <- function(name, key) cbind(stats::setNames(data.frame(key), name), bare)
  for (name in c("ID#", "Customer ID", "id_customer", "patientID", "...1")) {
    expect_message(
      tree <- hc_tree(keyed(name, 17 * 50:1), scale = "sd"),
      class = "hclustkit_message_id"
    )
    expect_identical(tree$recipe$columns, names(bare))
    expect_match(hc_spec(tree)$value[1], paste0("`", name, "` as the labels"), fixed = TRUE)
  }
  for (x in list(
    keyed("SKU", 1001:1050), keyed("CustNo", 17 * 1:50), keyed("customerid", 17 * 50:1)
  )) {
    expect_refusal(hc_tree(x), "row_numbers", "`labels`")
    expect_identical(hc_tree(x, scale = "sd", labels = names(x)[1])$recipe$columns, names(bare))
    expect_identical(hc_tree(x, scale = "sd", labels = FALSE)$recipe$columns, names(x))
  }
  expect_refusal(hc_tree(keyed("customer_id", c(1:49, 3))), "labels", "\"3\" is repeated")
  x <- cbind(keyed("store_id", rep(1:2, 25)), state = state.name, day = 20200101L + 0:49 %% 28L)
  expect_message(tree <- hc_tree(x, scale = "sd"), "\"store_id\" and \"day\" for nothing")
  expect_identical(tree$recipe$columns, names(bare))
  ranked <- data.frame(id = 1:30, rank = 30:1)
  expect_identical(quietly(hc_tree(ranked))$recipe$columns, "rank")
  for (x in list(women, longley, pressure, data.frame(state.x77[order(state.x77[, 1]), ]))) {
    expect_identical(hc_tree(x, scale = "sd")$recipe$columns, names(x))
  }
})

test_that("a column of dates is announced, and a list column refused", {
  x <- data.frame(day = as.Date("2020-01-01") + 0:11, clean, row.names = NULL)
  expect_message(hc_tree(x, scale = "sd"), "column \"day\" as the labels")
  x$day <- lapply(1:12, function(i) c(i, i))
  expect_refusal(hc_tree(x), "text", "\"day\" of `x` is a list")
})

test_that("a title or a row of units is named by its row and value", {
  lines <- csv_lines(clean)
  titled <- through_csv(c("Arrests,,,,", lines))
  expect_refusal(
    hc_tree(titled), "text", "\"Murder\" in row 1, which is not a number. If that row is a title"
  )
  expect_refusal(
    hc_tree(through_csv(append(lines, ",rate,rate,%,rate", 1))), "text", "\"rate\" in row 1"
  )
  prices <- c("Price,Close,Close", "Ticker,A,B", "Date,,", paste0("2020-01-0", 1:9, ",", 1:9, ",7"))
  expect_refusal(hc_series(through_csv(prices)), "dates", "\"Ticker\" in row 1")
})

test_that("64-bit integers are read by value in a session that has not loaded bit64", {
  skip_on_cran()
  skip_if_not_installed("bit64")
  file <- withr::local_tempfile()
  saveRDS(data.frame(a = bit64::as.integer64(c(0, 2, 5))), file)
  expect_identical(
    callr::r(function(file) c(hclustkit::dist(readRDS(file))), list(file)), c(2, 5, 3)
  )
})

test_that("features that only resemble keys, and columns without names, are clustered", {
  x <- as.matrix(USArrests)
  counts <- withr::with_seed(1, sample(5000L, 50))
  for (table in list(
    unname(USArrests), data.frame(a = x[, 1], I(x[, 2:4])), data.frame(x, amount_paid = counts),
    data.frame(x, lipid = counts), data.frame(x = c(1:3, 10:12), y = c(1, 2, 1, 8, 9, 8))
  )) {
    expected <- stats::hclust(stats::dist(table), "average")
    expect_equal(hc_tree(table, "average", scale = "none")$height, expected$height)
  }
  expect_error(hc_tree(data.frame(x, custid = counts)), class = "hclustkit_error_row_numbers")
})
