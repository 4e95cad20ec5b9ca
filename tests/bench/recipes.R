# Leave-one-out, penalties and selection, beside what a user would build in R.
source("tests/bench/common.R")

predictors_of <- function(data) grep("^x", names(data), value = TRUE)

binary_job <- function(data, ...) {
  time_ours(data, "internal", type = "binary", outcome = "y", predictors = predictors_of(data), ...)
}

for (size in list(c(2000, 10), c(100000, 30))) {
  data <- make_patients(size[1], size[2])
  linear_job <- function(...) {
    time_ours(data, ..., type = "continuous", outcome = "value", predictors = predictors_of(data))
  }
  report("linear leave-one-out", show_size(size), linear_job("internal", method = "loo"),
         linear_job("fit"), "our one fit", "about 1x")
}

data <- make_patients(2188, 10, prevalence = 0.06)
x <- cbind(1, as.matrix(data[predictors_of(data)]))
refit_each <- function() {
  vapply(seq_len(nrow(x)), function(i) {
    sum(x[i, ] * glm.fit(x[-i, ], data$y[-i], family = binomial())$coefficients)
  }, 0)
}
report("logistic leave-one-out", show_size(2188, 10), binary_job(data, method = "loo"),
       time_peer(refit_each, runs = 1), paste("glm.fit loop, R", getRversion()), "50x")

# Each side's time is per sample: a resample, or the fit to all the data.
for (size in list(c(2188, 10), c(500, 100), c(20000, 30))) {
  data <- make_patients(size[1], size[2], prevalence = 0.2)
  x <- as.matrix(data[predictors_of(data)])
  tune_one <- function() {
    drawn <- sample(nrow(x), replace = TRUE)
    predict(glmnet::cv.glmnet(x[drawn, ], data$y[drawn], family = "binomial"), x, s = "lambda.min")
  }
  report("tuned lasso, per resample", show_size(size),
         binary_job(data, penalty = "lasso", resamples = 9) / 10, time_peer(tune_one),
         paste("cv.glmnet,", version_of("glmnet")), "5x")
}

data <- make_patients(2188, 20, prevalence = 0.2)
select_one <- function() {
  drawn <- data[sample(nrow(data), replace = TRUE), c(predictors_of(data), "y")]
  step(glm(y ~ ., binomial(), drawn), trace = 0)
}
report("backward selection, per resample", show_size(2188, 20),
       binary_job(data, select = "backward", resamples = 49) / 50, time_peer(select_one),
       paste("step, R", getRversion()), "2x")
