library(testthat)
library(hclustkit)

test_check("hclustkit")
