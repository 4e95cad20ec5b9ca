# Columns, options, errors and results.
source("support/helpers.R")
data <- patients()
plain <- external(data, type = "binary", outcome = "y", prediction = "risk")

expect_close(estimate(plain, "brier"), mean((data$y - data$risk)^2))
expect_close(estimate(plain, "c_statistic"),
             mean(outer(data$risk[data$y == 1], data$risk[data$y == 0], ">")))
expect_same(external(type = "binary", outcome = data$y, prediction = data$risk), plain)
expect_same(external(y == 1 ~ risk, data), plain)
expect_same(external(factor(y, 1:0, c("dead", "alive")) ~ risk, data, event = "dead"), plain)
expect_same(external(ifelse(y == 1, "Yes", "No") ~ risk, data), plain)
expect_refusal(external(y + 1 ~ risk, data), "event")
stopifnot(setequal(external(y ~ risk + sqrt(risk), data)$measures$model, c("risk", "sqrt(risk)")))
expect_close(external(y ~ risk, data, by = data$site)$subgroups$estimate,
             external(y ~ risk, data, by = "site")$subgroups$estimate)

# Each kind of NA is missing, and no row goes unless asked.
for (y in list(replace(data$y, 1, NA), replace(data$y == 1, 1, NA), factor(replace(data$y, 1, NA)),
               addNA(factor(replace(data$y, 1, NA))), as.character(replace(data$y, 1, NA)))) {
  holed <- data
  holed$y <- y
  expect_refusal(external(y ~ risk, holed), "missing")
  expect_same(external(y ~ risk, holed, missing = "drop"), external(y ~ risk, data[-1, ]))
}
expect_refusal(external(y ~ cbind(risk, risk), data), "per row")

days <- as.Date("2020-01-01") + 0:399 %% 91
late <- as.POSIXct(paste(days, "23:30"), tz = "Etc/GMT+8")
for (date in list(days, .Date(as.integer(days)), late, as.POSIXlt(late))) {
  expect_close(monitor(y ~ risk, data, date = date, measures = "n")$windows$estimate,
               table(format(days, "%m")))
}
hours <- as.difftime(24 * data$time, units = "hours")
expect_same(external(data, type = "survival", outcome = "status", prediction = "risk", time = hours,
                     horizon = as.difftime(48, units = "hours")),
            external(Surv(time, status) ~ risk, data, horizon = 2), 1e-10)

# Surv() with a factor marks competing risks, whatever the order of the causes.
data$cause <- data$status * (1 + data$count %% 2)
causes <- Surv(time, factor(cause, 0:2, c("none", "death", "relapse"))) ~ risk
expect_refusal(external(causes, data, horizon = 2), "death, relapse")
expect_same(external(causes, data, horizon = 2, event = "relapse"),
            external(data, type = "competing", outcome = "cause", time = "time", event = 2,
                     prediction = "risk", horizon = 2))
expect_refusal(external(Surv(time, cause) ~ risk, data, missing = "drop"), "a factor")
expect_refusal(external(Surv(0 * time, time, status) ~ risk, data), "right-censored")

expect_refusal(internal(y ~ age, data, resample = 5), "resamples")
expect_refusal(external(y ~ risk, data, folds = 5), "does not apply")
expect_refusal(external(y ~ risk, data, outcome = "status"), "follows from")
expect_refusal(external(y ~ age, data), "between 0 and 1")
stopifnot("folds" %in% list_options("internal")$option,
          !"c_uno" %in% list_measures("binary")$measure)

# A result outlives its process.
restored <- unserialize(serialize(plain, NULL))
stopifnot(identical(format(restored), format(plain)), grepl("c_statistic", format(plain)),
          identical(as.data.frame(plain), plain$measures), nrow(summary(plain)) > 10,
          identical(as.data.frame(plain, table = "roc_curve"), plain$roc_curve))
parts <- parallel::mclapply(1:2, function(k) internal(y ~ age, data, part = k, parts = 2),
                            mc.cores = 2)
expect_same(internal(y ~ age, data, merge = parts), internal(y ~ age, data))

sites <- lapply(c(a = 1, b = 2, c = 3), function(seed) external(y ~ risk, patients(seed = seed)))
stopifnot(identical(unique(pool(sites)$sites$site), c("a", "b", "c")),
          table(splits(data, method = "kfold", folds = 4)$fold) == 100,
          sample_size(type = "binary", prevalence = 0.2, c_statistic = 0.75)$sample_size$n > 0)

stopifnot(grepl("A &lt; B", report(list(internal(y ~ age, data), plain), title = "A < B")))

watcher <- live_monitor(type = "binary")
add_prediction(watcher, 1e5 + 0:100, rep(0.1, 101))
discard_prediction(watcher, "100100")
path <- tempfile()
write_json(watcher, path)
alarms <- add_outcome(watcher, 100000L + 0:99, rep(1, 100))
stopifnot(any(alarms), !alarms[1],
          identical(add_outcome(read_monitor(path), 1e5 + 0:99, rep(TRUE, 100)), alarms))
