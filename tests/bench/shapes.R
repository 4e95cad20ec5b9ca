# How time and memory follow the shape of the data. There is no peer: each line has its baseline.
source("tests/bench/common.R")

terms_of <- function(data) grep("^x", names(data), value = TRUE)
bootstrap <- function(data, resamples = 96, predictors = terms_of(data), ...) {
  time_ours(data, "internal", type = "binary", outcome = "y", predictors = predictors,
            resamples = resamples, ...)
}

usual <- make_patients(20000, 10)
base <- bootstrap(usual)
beside_usual <- function(name, seconds) {
  report(paste("bootstrap,", name), show_size(20000, 10), seconds, base, "ours, 10% events", "-")
}
beside_usual("1% events", bootstrap(make_patients(20000, 10, prevalence = 0.01)))
beside_usual("50% events", bootstrap(make_patients(20000, 10, prevalence = 0.5)))
beside_usual("weights", bootstrap(cbind(usual, w = 1:4), weight = "w"))
beside_usual("clusters", bootstrap(cbind(usual, id = 1:2000), cluster = "id"))
beside_usual("baseline kernels", bootstrap(usual, instruction_set = "baseline"))
usual[1:10] <- lapply(usual[1:10], function(x) as.numeric(x > median(x)))
beside_usual("yes/no predictors alone", bootstrap(usual))
report("bootstrap, 300 predictors", show_size(20000, 300),
       bootstrap(make_patients(20000, 300, prevalence = 0.3)), base, "ours, 10 predictors", "-")

growth <- function(job, rows, run) {
  few <- run(rows)
  many <- run(10 * rows)
  cat(sprintf("%s, ten times the rows | %s | %s | %s (a tenth of them) | %.3gx time, %.3gx memory",
              job, show_size(10 * rows), show_time(many), show_time(few), many / few,
              attr(many, "megabytes") / attr(few, "megabytes")), "| at most 15x, 11x\n")
}
scored <- function(rows) {
  data <- make_patients(rows, 1)
  cbind(data, risk = plogis(data$x1 - 52), time = rexp(rows, exp(data$value - 100) / 9))
}
growth("binary external validation", 1e6, function(rows) {
  time_ours(scored(rows), "external", type = "binary", outcome = "y", prediction = "risk")
})
growth("survival external validation", 1e5, function(rows) {
  time_ours(scored(rows), "external", type = "survival", outcome = "y", time = "time",
            prediction = "risk", horizon = 5)
})
growth("logistic bootstrap", 1e5, function(rows) bootstrap(make_patients(rows, 10), 32))

large <- make_patients(1e6, 30)
for (resamples in c(32, 128)) {
  added <- attr(bootstrap(large, resamples), "megabytes")
  cat(sprintf("memory of %d resamples | %s | %.0f MB | 248 MB (the data) | %.2fx | under 2x\n",
              resamples, show_size(1e6, 30), added, added / 248))
}
