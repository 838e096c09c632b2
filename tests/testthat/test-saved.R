saved <- readRDS(test_path("saved", "format-1.rds"))
input <- saved_inputs()

test_that("objects saved in format 1 give the answers that they gave then", {
  expect_equal(quietly(saved_answers(saved$groups, saved$rolls, input)), saved$answers)
})
