# Installs the package, clusters 18 stocks and draws their dendrogram.
# Usage, from the repository's root: Rscript tools/demo.R [picture.png]
source("tools/setup.R")
install_hclustkit()
library(hclustkit, warn.conflicts = FALSE)

tree <- hclust(dist(t(sp500_px)))
groups <- cutree(tree, k = 4)
writeLines(paste0("Group ", 1:4, ": ", tapply(names(groups), groups, paste, collapse = " ")))

picture <- c(commandArgs(trailingOnly = TRUE), "dendrogram.png")[1]
png(picture, width = 1200, height = 560, res = 130)
par(mar = c(1.5, 4, 2.5, 0))
plot(
  tree,
  hang = -1, main = "18 stocks by daily price change, 2011 to mid-2015", xlab = "", sub = ""
)
rect.hclust(tree, k = 4, border = "#0072B2")
invisible(dev.off())
writeLines(paste("The dendrogram is in", picture))
