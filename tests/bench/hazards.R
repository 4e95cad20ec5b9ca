# Hazard models beside rms, survival and cmprsk. The bootstrap's times are per resample: ours
# include the fit to all the data, and the peer's leave it out.
source("tests/bench/common.R")
suppressPackageStartupMessages({
  library(rms)
  library(survival)
})

# About 45% have the event and 15% a competing one. Times are whole days.
make_follow_up <- function(rows, columns) {
  data <- make_patients(rows, columns)
  linear <- drop(scale(data$value - 100)) * 1.1
  times <- cbind(runif(rows, 300, 5500), rexp(rows, exp(linear) / 4000), rexp(rows, 1 / 11000))
  data$time <- ceiling(pmin(times[, 1], times[, 2], times[, 3]))
  data$cause <- max.col(-times) - 1
  data$status <- as.numeric(data$cause == 1)
  data
}

bootstrap <- function(data, terms, resamples, ...) {
  time_ours(data[c(terms, "time", "status")], "internal", type = "survival", outcome = "status",
            time = "time", predictors = terms, resamples = resamples,
            measures = "c_harrell,calibration_slope,r2_nagelkerke", ...) / resamples
}

for (size in list(c(2982, 8, 500, 40), c(50000, 20, 500, 3))) {
  data <- make_follow_up(size[1], size[2])
  terms <- paste0("x", seq_len(size[2]))
  label <- show_size(size[1:2])
  fit <- cph(reformulate(terms, "Surv(time, status)"), data, x = TRUE, y = TRUE)
  once <- time_peer(function() validate(fit, B = 1), runs = 2, budget = 1)
  peer <- (time_peer(function() validate(fit, B = 1 + size[4]), runs = 1) - once) / size[4]
  alone <- bootstrap(data, terms, size[3])
  report("Cox bootstrap", label, alone, peer, version_of("rms"), "100x")
  report("Cox bootstrap, 2 threads", label, bootstrap(data, terms, size[3], threads = 2), alone,
         "1 thread", "1.8x")
  report("Cox bootstrap, AVX2", label, bootstrap(data, terms, size[3], instruction_set = "avx2"),
         peer, version_of("rms"), "-")
}

fit_alone <- function(data, terms, outcome, ...) {
  time_ours(data[c(terms, "time", outcome)], "fit", outcome = outcome, time = "time",
            predictors = terms, measures = "n", ...)
}

report("Cox fit", label, fit_alone(data, terms, "status", type = "survival"),
       time_peer(function() coxph(reformulate(terms, "Surv(time, status)"), data), budget = 1),
       version_of("survival"), "-")
data <- make_follow_up(2982, 8)
terms <- paste0("x", 1:8)
report("Fine-Gray fit", show_size(2982, 8),
       fit_alone(data, terms, "cause", type = "competing", event = 1, model = "fine-gray"),
       time_peer(function() cmprsk::crr(data$time, data$cause, data[terms]), budget = 1),
       version_of("cmprsk"), "-")
