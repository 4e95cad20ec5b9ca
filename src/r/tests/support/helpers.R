# Made-up patients and the assertions that every test file uses.
library(calibval)
options(calibval.threads = 2)

patients <- function(rows = 400, seed = 1) {
  set.seed(seed)
  data <- data.frame(
    age = rnorm(rows, 60, 10), size = rlnorm(rows), count = rpois(rows, 3), dose = runif(rows),
    arm = factor(sample(c("usual", "new", "both"), rows, TRUE), c("usual", "new", "both")),
    site = sample(c("north", "south"), rows, TRUE), copies = sample(3, rows, TRUE)
  )
  data$risk <- plogis(-1 + 0.07 * (data$age - 60) + 0.5 * (data$arm == "new") + data$dose)
  data$y <- rbinom(rows, 1, data$risk)
  data$value <- data$age + 3 * data$size + data$dose + rnorm(rows, sd = 5)
  data$time <- round(rexp(rows, data$risk), 1) + 0.1
  data$status <- rbinom(rows, 1, 0.7)
  data
}

estimate <- function(result, measure, column = "estimate") {
  result$measures[[column]][match(measure, result$measures$measure)]
}

expect_close <- function(got, want, tolerance = 1e-10) {
  verdict <- all.equal(as.vector(want), as.vector(got), tolerance = tolerance, countEQ = FALSE)
  if (!isTRUE(verdict) || all(is.na(want))) stop(deparse1(substitute(got)), ": ", verdict)
}

expect_same <- function(got, want, tolerance = 0) {
  stopifnot(identical(got$measures$measure, want$measures$measure))
  expect_close(got$measures$estimate, want$measures$estimate, tolerance)
  expect_close(c(0, got$measures$se), c(0, want$measures$se), tolerance)
}

expect_refusal <- function(call, words) {
  message <- tryCatch(if (length(call) >= 0) "no refusal", calibval_error = conditionMessage)
  if (!grepl(words, message)) stop(deparse1(substitute(call)), ": ", message)
}
