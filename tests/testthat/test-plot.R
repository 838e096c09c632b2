groups <- hc_cut(hc_tree(USArrests, scale = "sd"), 4)

test_that("leaves and group numbers are written in the order of the tree", {
  text <- text_drawn(plot(groups, annotate = state.region))
  order <- groups$tree$order
  expect_identical(text[text %in% state.name], state.name[order])
  expect_identical(text[match("Height", text) + 1:4], as.character(unique(groups$cluster[order])))
  expect_true(all(levels(state.region) %in% text))
})

test_that("wedges give size, medoid and main annotation", {
  text <- text_drawn(
    plot(groups, annotate = stats::setNames(state.region, state.name)[50:1], collapse = TRUE)
  )
  expect_true(all(paste0(summary(groups)$medoid, ", n = ", groups$size) %in% text))
  expect_true("100% South" %in% text)
})

test_that("the medoids of large groups are those of the summary", {
  x <- withr::with_seed(1, random_rows(24000, 2))
  large <- hc_cut(hc_tree(x), 9, min_size = 2500)
  expect_true(all(paste("row", summary(large)$medoid) %in% text_drawn(plot(large))))
})

test_that("zooming shows one group", {
  expect_setequal(
    intersect(text_drawn(plot(groups, group = 2)), state.name), state.name[groups$cluster == 2]
  )
  expect_refusal(plot(groups, group = 9), "argument", "`group`")
  expect_refusal(plot(groups, annotate = 1:3), "labels", "50 objects")
})

test_that("labels are never interpreted", {
  labels <- c("{a}", "x^2", "<b>%s")
  expect_true(
    all(labels %in% text_drawn(plot(hc_cut(hc_tree(stats::setNames(c(0, 2, 5), labels)), 2))))
  )
})

test_that("any cut of any tree can be drawn, and par() is restored", {
  withr::local_pdf(NULL)
  before <- par("mar", "xpd", "mfrow")
  expect_for_seeds(1:60, function(seed) {
    n <- pick(c(2, 3, 20, 400))
    tree <- hc_tree(I(random_rows(n, 2, pick(shapes))), pick(all_linkages), scale = "none")
    cut <- suppressWarnings(hc_cut(tree, pick(c(1, 2, n)), min_size = pick(1:2)))
    plot(
      cut,
      annotate = pick(list(NULL, rnorm(n), sample(c(letters, NA), n, TRUE)))[[1]],
      collapse = pick(list(NULL, TRUE, FALSE))[[1]]
    )
    if (cut$k > 0) plot(cut, group = 1)
    plot(hc_choose_k(tree, 1:2))
    identical(par("mar", "xpd", "mfrow"), before)
  })
})

test_that("colours never repeat", {
  for (n in c(1, 12, 13, 60)) expect_length(unique(distinct_colours(n)), n)
})

test_that("`col` gives the colours by group number", {
  colour_of <- group_colours(groups, c(3L, 1L, 4L, 2L), NULL, c("red", "blue", "black"))
  expect_identical(
    colour_of(c(1:4, NA)), c("#FF0000FF", "#0000FFFF", "#000000FF", "#FF0000FF", "grey45")
  )
  expect_true("Texas" %in% text_drawn(plot(groups, col = 2:5)))
  expect_refusal(plot(groups, col = "no colour"), "argument", "`col`")
})
