# The logistic and linear bootstrap beside rms and a hand-made R loop. Times are per resample and
# include the fit to all the data: ours over the default 500 resamples, and a peer's over as many
# as it does in about two seconds, with its own first fit left out.
source("tests/bench/common.R")
suppressPackageStartupMessages(library(rms))

ours <- function(data, terms, ..., type = "binary", outcome = "y") {
  time_ours(data[c(terms, outcome)], "internal", type = type, outcome = outcome,
            predictors = terms, resamples = 500, ...) / 500
}

# The slope of time against resamples, which leaves out what a peer does once.
per_resample <- function(run) {
  few <- time_peer(function() run(2), runs = 2, budget = 1)
  more <- 2 + max(2, min(200, round(5 / few)))
  (time_peer(function() run(more), runs = 1) - few) / (more - 2)
}

fast_loop <- function(x, y, start, resamples) {
  measure <- function(linear, y) c(bigstatsr::AUC(linear, y), mean((y - plogis(linear))^2))
  for (k in seq_len(resamples)) {
    rows <- sample.int(length(y), replace = TRUE)
    linear <- drop(x %*% RcppNumerical::fastLR(x[rows, ], y[rows], start = start)$coefficients)
    measure(linear[rows], y[rows])
    measure(linear, y)
    RcppNumerical::fastLR(cbind(1, linear), y, start = c(0, 1))
  }
}

rms <- version_of("rms")
for (size in list(c(2188, 10), c(40830, 10), c(100000, 30))) {
  data <- make_patients(size[1], size[2], prevalence = 0.07)
  terms <- paste0("x", seq_len(size[2]))
  label <- show_size(size)
  fit <- lrm(reformulate(terms, "y"), data, x = TRUE, y = TRUE)
  peer <- per_resample(function(count) validate(fit, B = count))
  alone <- ours(data, terms)
  report("logistic bootstrap", label, alone, peer, rms, "300x")
  report("logistic bootstrap, AVX2", label, ours(data, terms, instruction_set = "avx2"),
         peer, rms, "-")
  report("logistic bootstrap, 2 threads", label, ours(data, terms, threads = 2),
         alone, "1 thread", "1.8x")

  x <- cbind(1, scale(data[terms]))
  start <- RcppNumerical::fastLR(x, data$y)$coefficients
  report("logistic bootstrap: c, Brier, slope", label,
         ours(data, terms, measures = "c_statistic,brier,calibration_slope"),
         per_resample(function(count) fast_loop(x, data$y, start, count)),
         paste(version_of("RcppNumerical"), "and", version_of("bigstatsr")), "25x")
  report("corrected calibration curve", label,
         ours(data, terms, measures = "calibration_slope", curves = "true", thresholds = 0.1),
         per_resample(function(count) calibrate(fit, B = count)), rms, "100x")
}

for (size in list(c(1000, 3), c(20000, 10), c(100000, 30))) {
  data <- make_patients(size[1], size[2])
  terms <- paste0("x", seq_len(size[2]))
  fit <- ols(reformulate(terms, "value"), data, x = TRUE, y = TRUE)
  linear <- function(...) ours(data, terms, type = "continuous", outcome = "value", ...)
  alone <- linear()
  report("linear bootstrap", show_size(size), alone,
         per_resample(function(count) validate(fit, B = count)), rms, "100x")
  report("linear bootstrap, 2 threads", show_size(size), linear(threads = 2), alone, "1 thread",
         "1.8x")
}
