# The least seconds that a job takes from R. The arguments are those of job.c.
source("tests/bench/common.R")
words <- commandArgs(trailingOnly = TRUE)
names <- strsplit(words[2], ",")[[1]]
values <- readBin(words[1], "double", file.size(words[1]) / 8)
data <- as.data.frame(matrix(values, ncol = length(names), dimnames = list(NULL, names)))
settings <- words[-(1:3)]
options <- stats::setNames(as.list(sub("^[^=]*=", "", settings)), sub("=.*", "", settings))
job <- getExportedValue("calibval", words[3])
cat(time_peer(function() do.call(job, c(list(quote(data)), options))$measures, 1000, 0.5), "\n")
