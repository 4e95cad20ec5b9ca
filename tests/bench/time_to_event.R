# External validation of time-to-event predictions, beside survival and riskRegression.
source("tests/bench/common.R")
suppressPackageStartupMessages({
  library(survival)
  library(riskRegression)
})
data.table::setDTthreads(1)

# No time or risk is tied unless `days` is set. About a third have the event by the horizon of 5.
make_follow_up <- function(rows, competing = FALSE, days = FALSE) {
  set.seed(1)
  linear <- rnorm(rows, sd = 0.8)
  event <- rexp(rows, 0.08 * exp(linear))
  other <- if (competing) rexp(rows, 0.04) else Inf
  lost <- runif(rows, 0, 15)
  time <- pmin(event, other, lost)
  data.frame(time = if (days) ceiling(time * 365) / 365 else time,
             status = (time == event) + 2 * (time == other), risk = -expm1(-0.4 * exp(linear)))
}

validate <- function(data, type = "survival", ...) {
  time_ours(data, "external", type = type, time = "time", outcome = "status", event = 1,
            prediction = "risk", ...)
}

for (days in c(FALSE, TRUE)) {
  times <- if (days) ", times in days" else ""
  data <- make_follow_up(1e6, days = days)
  report(paste0("Harrell's C with its standard error", times), show_size(1e6),
         validate(data, measures = "c_harrell"),
         time_peer(function() concordance(Surv(time, status) ~ risk, data, reverse = TRUE)),
         version_of("survival"), "20x")

  data <- make_follow_up(1e5, days = days)
  report(paste0("AUC(t) and Brier score with standard errors", times), show_size(1e5),
         validate(data, horizon = 5, measures = c("auc_t", "brier")),
         time_peer(function() {
           Score(list(data$risk), Hist(time, status) ~ 1, data, times = 5, null.model = FALSE,
                 metrics = c("auc", "brier"), cens.model = "km", conf.int = TRUE)
         }), version_of("riskRegression"), "20x")
}

small <- validate(make_follow_up(1e5, competing = TRUE), "competing", horizon = 5)
large <- validate(make_follow_up(1e6, competing = TRUE), "competing", horizon = 5)
report("full competing-risks validation, against ten times the rows", show_size(1e5), small, large,
       "ours at 1,000,000 rows", "at most 15x")
