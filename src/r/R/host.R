# Any model, through a function that fits it and one that predicts from it.

takes <- function(f, argument) argument %in% names(formals(f))

# The three functions that src/jobs.c calls. NULL tells it of a failure that is to be counted.
with_host <- function(job, data, fit, predict) {
  if (!is.function(fit) || !is.function(predict) || length(dim(data)) != 2) {
    refuse_option("your own model needs a data frame, fit = function(data) and ",
                  "predict = function(model, data)")
  }
  sampled <- identical(tolower(job$options[["weight_type"]]), "sampling")
  weighted <- takes(fit, "weights")
  if (sampled && !weighted) refuse_option("sampling weights need fit = function(data, weights)")
  counts <- identical(tolower(job$options[["callback_failure"]]), "count")
  fits <- new.env()
  # If the first fit, to all the data, fails, then the reason is what the user needs.
  attempt <- function(key, action) {
    if (counts && key > 1) tryCatch(action, error = function(error) NULL) else action
  }
  train <- function(rows, weights) {
    if (weighted) return(fit(data[rows, , drop = FALSE], weights = weights))
    fit(data[rep(rows, weights), , drop = FALSE])
  }
  apply_to <- function(model, rows, horizon) {
    part <- data[rows, , drop = FALSE]
    values <- if (is.na(horizon)) predict(model, part) else predict(model, part, horizon)
    if (!is.numeric(values) || length(values) != length(rows)) {
      refuse_data("predict must give one number for each of its ", length(rows), " rows, and gave ",
                  length(values), " of the class ", class(values)[1])
    }
    as.double(values)
  }
  job$host <- list(
    function(key, rows, weights) {
      attempt(key, fits[[as.character(key)]] <- list(train(rows, weights)))
    },
    function(key, rows, horizon) {
      attempt(key, apply_to(fits[[as.character(key)]][[1]], rows, horizon))
    },
    function(key, ...) rm(list = as.character(key), envir = fits)
  )
  job
}
