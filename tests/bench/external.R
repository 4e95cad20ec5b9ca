# External validation of binary predictions, in memory and as a whole process from a file.
source("tests/bench/common.R")
suppressPackageStartupMessages(library(rms))

make_scores <- function(rows) {
  set.seed(1)
  linear <- rnorm(rows, -2, 1.2)
  data.frame(y = rbinom(rows, 1, plogis(0.9 * linear)), risk = plogis(linear),
             ward = sample(100, rows, replace = TRUE))
}

validate <- function(data, ...) {
  time_ours(data, "external", type = "binary", outcome = "y", prediction = "risk", ...)
}

for (size in list(c(2000, 2000), c(100000, 200), c(1e6, 200))) {
  data <- make_scores(size[1])
  interval <- function(...) {
    validate(data, measures = "c_statistic", interval = "bootstrap", resamples = size[2], ...)
  }
  alone <- interval()
  label <- paste0(show_size(size[1]), "; ", show_size(size[2]), " resamples")
  report("bootstrap interval of the c-statistic", label, alone,
         time_peer(function() bigstatsr::AUCBoot(data$risk, data$y, nboot = size[2])),
         version_of("bigstatsr"), "10x")
  report("the same, 2 threads", label, interval(threads = 2), alone, "1 thread", "1.8x")
}

for (rows in c(200, 1e6)) {
  data <- make_scores(rows)
  plain <- validate(data)
  report("binary external validation", show_size(rows), plain,
         time_peer(function() val.prob(data$risk, data$y, pl = FALSE)), version_of("rms"),
         if (rows == 1e6) "100x" else "-")
}
report("the same in 100 subgroups", show_size(1e6), validate(data, by = "ward"), plain,
       "ours, without", "at least 0.33x")

from_file <- function(job, data, flags, peer_code, peer_name, target) {
  path <- tempfile(fileext = ".csv")
  on.exit(unlink(path))
  data.table::fwrite(data, path)
  process <- function(command, words) {
    time_peer(function() stopifnot(system2(command, words, stdout = FALSE, stderr = FALSE) == 0),
              runs = 5, budget = 6)
  }
  code <- sprintf("d <- data.table::fread('%s'); %s", path, peer_code)
  report(job, show_size(nrow(data)),
         process("build/bin/calibval", c("external", path, flags, "--prediction risk --threads 1")),
         process("Rscript", c("-e", shQuote(code))), peer_name, target)
}

from_file("the same from a CSV file, whole process", data[1:2], "--type binary --outcome y",
          "rms::val.prob(d$risk, d$y, pl = FALSE); pROC::ci.auc(d$y, d$risk)",
          paste0("fread, val.prob and ", version_of("pROC")), "20x")

data <- make_scores(3e5)
event <- rexp(3e5, -log1p(-data$risk) / 5)
lost <- runif(3e5, 0, 15)
from_file("C, AUC(t) and Brier score from a CSV file, whole process",
          data.frame(time = pmin(event, lost), status = +(event < lost), risk = data$risk),
          c("--type survival --time time --outcome status --horizon 5",
            "--measures c_harrell,auc_t,brier"),
          paste("library(survival); library(riskRegression);",
                "concordance(Surv(time, status) ~ risk, d, reverse = TRUE, ymax = 5);",
                "Score(list(d$risk), Hist(time, status) ~ 1, d, times = 5, null.model = FALSE,",
                "metrics = c('auc', 'brier'), cens.model = 'km')"),
          paste0("fread, concordance and ", version_of("riskRegression")), "8x")
