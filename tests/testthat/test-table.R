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
  expect_refusal(hc_tree(iris), "text", "\"setosa\" is repeated")
  expect_refusal(
    hc_tree(data.frame(a = 1:2, "{b}" = c("x", "y"), c = c("u", "v"), check.names = FALSE)), "text",
    "\"{b}\" and \"c\""
  )
  expect_refusal(hc_tree(data.frame(a = c("x", "y"))), "input", "no numeric column")
})
