# The jobs: one function per command.

# A line on standard error, once the job has taken a second.
progress_bar <- function() {
  start <- proc.time()[[3]]
  shown <- FALSE
  list(
    show = function(done, total) {
      if (total > 1 && proc.time()[[3]] - start > 1) {
        shown <<- TRUE
        cat(sprintf("\r[%-30s] %3.0f%%", strrep("#", 30 * done / total), 100 * done / total),
            file = stderr())
      }
    },
    clear = function() if (shown) cat("\r", strrep(" ", 37), "\r", sep = "", file = stderr())
  )
}

run <- function(job, progress = FALSE, merge = NULL) {
  validator <- make_validator(job)
  on.exit(.Call(C_free_handle, validator))
  for (part in merge) .Call(C_validator_add_part, validator, result_document(part))
  model <- attr(job$model, "document")
  used <- .Call(C_validator_uses, validator, model, as.character(names(job$columns)))
  # Pooling and publishing read columns of fixed names. Where no option names a column, the first
  # one gives the number of rows.
  if (job$command %in% c("pool", "publish")) used[] <- TRUE
  if (job$command == "split" && length(used) > 0 && !any(used)) used[1] <- TRUE
  dataset <- make_dataset(job$columns, used)
  on.exit(.Call(C_free_handle, dataset), add = TRUE)
  if (isTRUE(progress)) {
    bar <- progress_bar()
    on.exit(bar$clear(), add = TRUE)
    progress <- bar$show
  }
  made <- .Call(C_run_job, job$command, validator, dataset, model, job$host,
                if (is.function(progress)) progress)
  model <- if (!is.null(made$model)) new_model(made$model)
  if (is.null(made$result)) model else new_result(made$result, model)
}

is_table <- function(x) {
  is.null(x) || is.data.frame(x) || is.matrix(x) || (is.list(x) && !is.object(x))
}

# A job on `x` if that is a table, and otherwise on `data`.
job_on <- function(command, x, data, options) {
  if (!is_table(x)) return(new_job(command, data, options))
  if (!is.null(x) && !is.null(data)) {
    refuse_option("x and data are both tables; give one, and name every option")
  }
  new_job(command, if (is.null(x)) data else x, options)
}

# A job on predictions: columns, a formula, one of our models or one of R's.
prediction_job <- function(command, x, data, options) {
  job <- job_on(command, x, data, options)
  if (is_table(x)) return(job)
  if (inherits(x, "formula")) return(with_predictions(with_response(job, x), x))
  if (inherits(x, c("lm", "lrm", "coxph"))) return(with_fitted_predictions(job, x, data))
  job$model <- as_model(x)
  job
}

external <- function(x = NULL, data = NULL, ..., merge = NULL, progress = interactive()) {
  run(prediction_job("external", x, data, list(...)), progress, merge)
}

monitor <- function(x = NULL, data = NULL, ..., progress = interactive()) {
  run(prediction_job("monitor", x, data, list(...)), progress)
}

internal <- function(x = NULL, data = NULL, ..., fit = NULL, predict = NULL, merge = NULL,
                     progress = interactive()) {
  job <- job_on("internal", x, data, list(...))
  if (inherits(x, "formula")) job <- with_response(job, x)
  if (!is.null(fit) || !is.null(predict)) {
    job <- with_host(job, if (is_table(x) && !is.null(x)) x else data, fit, predict)
  } else if (inherits(x, "formula")) {
    job <- with_terms(job, x)
  } else if (!is_table(x)) {
    job <- with_fitted_design(job, x, data)
  }
  run(job, progress, merge)
}

fit <- function(x = NULL, data = NULL, ..., progress = interactive()) {
  job <- job_on("fit", x, data, list(...))
  if (inherits(x, "formula")) {
    job <- with_terms(with_response(job, x), x)
  } else if (!is_table(x)) {
    refuse_option("fit takes a formula or a data frame, not ", class(x)[1])
  }
  run(job, progress)
}

splits <- function(data, ...) run(new_job("split", data, list(...)))$splits

publish <- function(coefficients, ...) {
  if (is.numeric(coefficients) && !is.matrix(coefficients)) {
    if (is.null(names(coefficients))) refuse_data("name each coefficient by its term")
    coefficients <- list(term = names(coefficients), estimate = unname(coefficients))
  }
  run(new_job("publish", coefficients, list(...)))
}

sample_size <- function(...) run(new_job("sample-size", NULL, list(...)))

combine <- function(command, results, options) {
  validator <- make_validator(new_job(command, NULL, options))
  on.exit(.Call(C_free_handle, validator))
  .Call(C_combine_results, command, validator, lapply(results, result_document), names(results))
}

pool <- function(x, ...) {
  if (is.list(x) && any(vapply(x, inherits, NA, "calibval_result"))) {
    return(new_result(combine("pool", x, list(...))))
  }
  run(new_job("pool", x, list(...)))
}

report <- function(x, file = NULL, ...) {
  page <- combine("report", if (inherits(x, "calibval_result")) list(x) else x, list(...))
  if (is.null(file)) return(page)
  .Call(C_text_save, page, file)
  invisible(page)
}
