d <- dist(scale(USArrests[1:12, ]))
m <- as.matrix(d)
r <- cor(sp500_px)

# The ways in which a square table is saved, and what read.csv() makes of them.
saved_forms <- function(m) {
  triangles <- list(
    m, m * lower.tri(m, TRUE), replace(m, upper.tri(m), NA), replace(m, lower.tri(m), NA)
  )
  if (m[1] %in% 0:1) {
    triangles <- c(triangles, list(
      m * upper.tri(m), replace(m, upper.tri(m, TRUE), NA),
      replace(m, upper.tri(m, TRUE), NA)[-1, -ncol(m)]
    ))
  }
  unlist(recursive = FALSE, lapply(triangles, function(m) {
    lines <- utils::capture.output(utils::write.csv(m, na = ""))
    read <- function(lines, ...) utils::read.csv(text = lines, ...)
    c(
      list(m, read(lines), read(lines, row.names = 1), read(paste0(c(lines, ",,"), ","))),
      if (identical(rownames(m), colnames(m))) list(read(lines[c(1, length(lines):2)]))
    )
  }))
}

expect_read_as <- function(x, input, expected) {
  expect_refusal(hc_tree(x), "square", paste0("`input = \"", input, "\"`"))
  tree <- quietly(hc_tree(x, input = input))
  expect_equal(
    hc_compare(tree, expected)[c("n", "cophenetic")], list(n = leaf_count(expected), cophenetic = 1)
  )
  expect_equal(tree$height, expected$height, tolerance = 1e-4)
}

test_that("distances are recognised and read in any form", {
  noisy <- m * (1 + 1e-5 * sin(seq_along(m)))
  for (x in c(
    saved_forms(m), list(
      m + diag(6e-6, 12), m + diag(100, 12), replace(m, 1, NA), noisy,
      data.frame(state = NA, m, row.names = NULL, check.names = FALSE)
    )
  )) {
    expect_read_as(x, "distances", hc_tree(d))
  }
  numbered <- utils::read.csv(
    text = utils::capture.output(utils::write.csv(as.matrix(dist(unname(m)))))
  )
  expect_identical(hc_tree(numbered, input = "distances")$labels, as.character(1:12))
  bare <- as.data.frame(unname(replace(m, upper.tri(m, TRUE), NA)))
  expect_same_tree(hc_tree(bare, input = "distances"), hc_tree(d))
})

test_that("correlations and covariances are recognised and read in any form", {
  expected <- hc_tree(t(sp500_px), distance = "pearson")
  for (x in c(saved_forms(r), saved_forms(cov(sp500_px)), list(100 * r))) {
    expect_read_as(x, "correlations", expected)
  }
  groups <- hc_cut(hc_tree(r, "average", input = "correlations", keep_data = FALSE), 4)
  expect_same_tree(groups$tree, stats::hclust(as.dist(1 - r), "average"))
  peers <- hc_peers(groups, "XOM", data = r[18:1, 18:1])
  expect_equal(peers$distance, unname(1 - r["XOM", peers$id]))
  expect_identical(hc_spec(groups)$value[5], "1 - correlation")
})

test_that("square data is not taken for such a table, and any table can be clustered as rows", {
  expect_for_seeds(1:300, function(seed) {
    n <- pick(3:12)
    inherits(
      hc_tree(random_rows(n, n, pick(c("normal", "offset", "rounded"))), scale = "none"), "hclust"
    )
  })
  expect_same_tree(hc_tree(m, input = "rows"), x86_hclust(x86_dist(m), "ward.D2"))
})

test_that("a table that is not what `input` says is refused", {
  expect_refusal(hc_tree(USArrests, input = "distances"), "square", "50 rows and 4 columns")
  expect_refusal(hc_tree(r, input = "distances"), "square", "diagonal")
  expect_refusal(hc_tree(m, input = "correlations"), "square", "beyond 1")
  expect_refusal(hc_tree(-m, input = "distances"), "square", "negative")
  expect_refusal(hc_tree(m * (1 + upper.tri(m)), input = "distances"), "square", "disagree")
})
