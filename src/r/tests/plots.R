# Every plot draws on a device, with its labels as they were given.
source("support/helpers.R")
data <- patients()
data$group <- ifelse(data$site == "north", "<1 & 'x'", "a=\"b\">")
results <- list(external(y ~ risk + sqrt(risk), data), external(y ~ risk, data, by = "group"),
                external(Surv(time, status) ~ risk, data, horizon = 2),
                monitor(y ~ risk, data, date = as.Date("2020-01-01") + 0:399))

path <- tempfile()
pdf(path, compress = FALSE, useKerning = FALSE)
margins <- par("mar")
for (result in results) for (name in result$plots) plot(result, name)
stopifnot(identical(par("mar"), margins))
dev.off()
drawn <- function(text) sum(grepl(text, readLines(path), fixed = TRUE, useBytes = TRUE))
stopifnot(drawn("/Type /Page ") == sum(lengths(lapply(results, `[[`, "plots"))),
          drawn("<1 & 'x'") > 0, drawn("a=\"b\">") > 0, drawn("&lt;") == 0)

marker <- "M5 7m-3.2 0a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0z"
circle <- na.omit(calibval:::points_of(marker))[-1, ]
expect_close(sqrt(colSums((t(circle) - c(5, 7))^2)), rep(3.2, nrow(circle)))
expect_close(range(circle[, 2]), c(3.8, 10.2))

path <- tempfile(fileext = ".svg")
plot(unserialize(serialize(result, NULL)), file = path)
stopifnot(startsWith(readLines(path)[1], "<svg"))
expect_refusal(plot(result, file = "plot.pdf"), "end in .svg")
