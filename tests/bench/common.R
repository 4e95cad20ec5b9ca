# What the R benchmarks share. They run from the project's root, with peers on one thread.

# Seconds that a job takes through the C API, with the extra memory as the attribute "megabytes".
# Every column of `data` is numeric. The other arguments are options.
time_ours <- function(data, job, ...) {
  path <- tempfile()
  on.exit(unlink(path))
  connection <- file(path, "wb")
  for (column in data) writeBin(as.double(column), connection)
  close(connection)
  options <- vapply(list(...), function(value) {
    paste(format(value, scientific = FALSE, trim = TRUE, justify = "none"), collapse = ",")
  }, "")
  words <- c(path, paste(names(data), collapse = ","), job, paste0(names(options), "=", options))
  printed <- system2("build/bin/bench_job", shQuote(words), stdout = TRUE)
  figures <- scan(text = printed, quiet = TRUE)
  structure(figures[1], megabytes = figures[2])
}

# The least seconds of up to `runs` calls, stopping once `budget` seconds have gone.
time_peer <- function(call, runs = 3, budget = 3) {
  times <- c()
  while (length(times) < runs && sum(times) < budget) {
    start <- Sys.time()
    call()
    times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
  }
  min(times)
}

version_of <- function(package) paste(package, utils::packageVersion(package))

show_time <- function(seconds) {
  unit <- findInterval(seconds, c(1e-6, 1e-3, 1)) + 1
  paste(signif(seconds * c(1e9, 1e6, 1e3, 1)[unit], 3), c("ns", "us", "ms", "s")[unit])
}

show_size <- function(...) {
  paste(format(c(...), big.mark = ",", scientific = FALSE, trim = TRUE), collapse = " x ")
}

report <- function(job, size, ours, peer, peer_name, target) {
  cat(sprintf("%s | %s | %s | %s (%s) | %sx | %s\n", job, size, show_time(ours), show_time(peer),
              peer_name, signif(peer / ours, 3), target))
}

# Correlated predictors x1, x2, ... on several scales, a third of them yes/no, with a binary `y`
# and a continuous `value`.
make_patients <- function(rows, columns, prevalence = 0.1, seed = 1) {
  set.seed(seed)
  shared <- rnorm(rows)
  linear <- numeric(rows)
  data <- list()
  for (j in seq_len(columns)) {
    x <- 0.5 * shared + sqrt(0.75) * rnorm(rows)
    linear <- linear + x * (-1)^(j %/% 2) * 1.3 / sqrt(columns)
    data[[paste0("x", j)]] <- if (j %% 3 == 0) as.numeric(x > 0.7) else 50 + x * 10^(j %% 4 - 1)
  }
  shift <- uniroot(function(a) mean(plogis(a + head(linear, 1e4))) - prevalence, c(-20, 20))$root
  data$y <- rbinom(rows, 1, plogis(shift + linear))
  data$value <- 100 + linear + rnorm(rows, sd = 2)
  as.data.frame(data)
}
