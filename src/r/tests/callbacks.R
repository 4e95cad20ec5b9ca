# The user's own model, progress, and every way out of a callback.
source("support/helpers.R")
data <- patients()
validate <- function(fit, predict = stats::predict, ...) {
  internal(value ~ 1, data, fit = fit, predict = predict, resamples = 20, measures = "mse", ...)
}
line <- function(data) lm(value ~ age, data)
weighted_line <- function(data, weights) lm(value ~ age, data, weights = weights)
want <- internal(value ~ age, data, resamples = 20, measures = "mse")
expect_same(validate(line), want, 1e-10)
expect_same(validate(weighted_line), want, 1e-10)
expect_refusal(validate(line, weight = "copies", weight_type = "sampling"), "weights")
expect_refusal(validate(line, function(model, data) 1), "one number for each")

horizons <- NULL
invisible(internal(Surv(time, status) ~ 1, data, horizon = 1:2, method = "kfold", fit = nrow,
                   predict = function(model, data, horizon) {
                     horizons <<- c(horizons, horizon)
                     data$risk
                   }))
stopifnot(setequal(horizons, 1:2))

third_does <- function(action) {
  calls <- 0
  function(data) {
    if ((calls <<- calls + 1) == 3) action()
    line(data)
  }
}
mine <- function() stop(errorCondition("no", class = "mine"))
press <- function() {
  tools::pskill(Sys.getpid(), tools::SIGINT)
  Sys.sleep(5)
}
stopifnot(
  tryCatch(validate(third_does(mine)), mine = function(error) TRUE),
  tryCatch(validate(third_does(function() warning("no"))), warning = function(warning) TRUE),
  callCC(function(leave) validate(third_does(function() leave(TRUE)))),
  tryCatch(validate(third_does(press), callback_failure = "count"), interrupt = function(x) TRUE),
  estimate(validate(third_does(mine), callback_failure = "count"), "mse", "resamples_used") == 19
)

# Ctrl-C stops the library's own threads, and the next job is sound.
seen <- NULL
stopped <- tryCatch(
  internal(y ~ age, data, resamples = 1e5, progress_interval = 0, progress = function(done, total) {
    if (is.null(seen)) tools::pskill(Sys.getpid(), tools::SIGINT)
    seen <<- done
  }),
  interrupt = function(interrupt) TRUE
)
stopifnot(isTRUE(stopped), seen < 1e5)

gctorture2(50)
tortured <- internal(value ~ age, data, resamples = 20, measures = "mse", progress = c)
text <- format(unserialize(serialize(tortured, NULL)))
gctorture2(0)
stopifnot(identical(text, format(want)))
