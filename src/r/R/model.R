# The library's models.

new_model <- function(document) {
  structure(.Call(C_model_contents, document), document = document, class = "calibval_model")
}

read_model <- function(file) new_model(.Call(C_model_load, file))

as_model <- function(x) {
  if (is.character(x)) return(read_model(x))
  model <- if (inherits(x, "calibval_result")) x[["model"]] else x
  if (!inherits(model, "calibval_model")) {
    refuse_option("this ", class(x)[1], " is no model that calibval can read; give its ",
                  "predictions as the option prediction")
  }
  model
}

print.calibval_model <- function(x, ...) {
  cat("A calibval model of a ", x$type, " outcome, on ", toString(x$predictors), "\n", sep = "")
  invisible(x)
}

model_job <- function(command, model, data, options) {
  job <- new_job(command, data, options)
  job$model <- as_model(model)
  job
}

# Rows that the option missing drops come back as NA, so that the values line up with the data.
predict.calibval_model <- function(object, newdata, ..., table = FALSE) {
  job <- model_job("predict", object, newdata, list(...))
  predictions <- run(job)$predictions
  if (table) return(predictions)
  horizons <- unique(predictions[["horizon"]])
  column <- if (is.null(horizons)) 1 else match(predictions$horizon, horizons)
  values <- matrix(NA_real_, NROW(job$columns[[1]]), max(length(horizons), 1))
  values[cbind(predictions$row, column)] <- predictions$predicted
  if (ncol(values) == 1) drop(values) else `colnames<-`(values, horizons)
}

predict.calibval_result <- predict.calibval_model

update.calibval_model <- function(object, data, ..., progress = interactive()) {
  run(model_job("update", object, data, list(...)), progress)
}

update.calibval_result <- update.calibval_model
