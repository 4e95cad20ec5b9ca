# Internal validation of a fitted lm, glm, coxph, lrm, ols or cph. The library refits the model's
# own design matrix, so contrasts, splines and interactions are exactly the model's.

refuse_refit <- function(why) {
  refuse_data("the library cannot refit this model: ", why, "; give internal() a formula, or ",
              "the functions fit and predict")
}

check_family <- function(model) {
  if (!class(model)[1] %in% c("lm", "glm", "coxph", "lrm", "ols", "cph")) {
    refuse_refit(paste("it has the class", class(model)[1]))
  }
  check_supported(model)
  link <- paste(model$family$family, model$family$link)
  if (class(model)[1] == "glm" &&
        !link %in% c("binomial logit", "quasibinomial logit", "gaussian identity")) {
    refuse_refit(paste("its family and link are", link))
  }
  if (inherits(model, c("lrm", "ols")) && any(model$penalty.matrix != 0)) {
    refuse_refit("it is penalised")
  }
  if (inherits(model, "coxph") && !model$method %in% c("efron", "breslow")) {
    refuse_refit(paste("its ties are", model$method))
  }
  if (class(model)[1] %in% c("lm", "glm") && attr(model$terms, "intercept") == 0) {
    refuse_refit("it has no intercept")
  }
}

# x without the intercept, y, and whichever of weight, offset, strata and cluster the model has.
design_of <- function(model) {
  if (inherits(model, "rms")) {
    if (is.null(model[["x"]]) || is.null(model[["y"]])) {
      refuse_data("fit the model with x = TRUE and y = TRUE, as for rms::validate")
    }
    check_rms_offset(model)
    y <- model[["y"]]
    return(list(x = model[["x"]], y = if (is_binary(model)) as_event(model, y) else y,
                weight = model[["weights"]], strata = model[["strata"]]))
  }
  frame <- stats::model.frame(model)
  x <- stats::model.matrix(model)
  y <- stats::model.response(frame)
  strata <- vapply(as.list(attr(model$terms, "variables"))[-1], called, "") == "strata"
  list(x = x[, colnames(x) != "(Intercept)", drop = FALSE],
       y = if (is_binary(model) && NCOL(y) == 1) as_event(model, y) else y,
       weight = stats::model.weights(frame), offset = stats::model.offset(frame),
       strata = if (any(strata)) interaction(frame[which(strata)], drop = TRUE),
       cluster = frame[["(cluster)"]] %or% frame[["(id)"]])
}

# Cuts the data down to the rows of the fit, which are known by their names.
with_rows_of <- function(job, model, design, data) {
  rows <- match(rownames(design$x) %or% names(model$linear.predictors), rownames(data))
  outcome <- function(y) unname(as.matrix(unclass(y))) + 0
  same <- length(rows) == nrow(design$x) && !anyNA(rows) &&
    isTRUE(all.equal(outcome(response_in(model, data))[rows, ], outcome(design$y)[, ],
                     check.attributes = FALSE))
  if (!same) refuse_data("these are not the data to which the model was fitted")
  job$columns <- lapply(job$columns, function(values) {
    if (NROW(values) != nrow(data)) refuse_data("give each column a value per row of the data")
    if (is.null(dim(values))) values[rows] else values[rows, , drop = FALSE]
  })
  job
}

# Catches whatever else makes the model more than its design: a penalty, or data that have changed.
check_same_fit <- function(job, slopes, errors) {
  job$command <- "fit"
  kept <- c("type", "outcome", "time", "predictors", "weight", "weight_type", "strata", "ties")
  job$options <- c(job$options[intersect(kept, names(job$options))], measures = "n")
  ours <- utils::tail(coef(run(job)), length(slopes))
  if (!isTRUE(all(abs(ours - slopes) <= 0.02 * errors + 1e-8 * abs(slopes)))) {
    refuse_refit("a plain fit of its design gives other coefficients")
  }
}

with_fitted_design <- function(job, model, data) {
  check_family(model)
  fixed <- intersect(c("select", "penalty", "model", "reference", "fill"), names(job$options))
  if (length(fixed) > 0) refuse_option("option ", fixed[1], " needs a formula, not a fitted model")
  if (length(coef(model)) <= !inherits(model, "coxph")) refuse_data("the model has no predictors")
  if (!is.null(model[["anova"]])) {
    refuse_refit("step() chose its terms, and select = \"backward\" must repeat that choice")
  }
  clustered <- !is.null(model[["clusterInfo"]]) || "cluster" %in% all.names(stats::formula(model))
  if (inherits(model, "rms") && clustered && is.null(job$options[["cluster"]])) {
    refuse_option("the model has clusters, which rms does not keep; give the option cluster")
  }
  design <- design_of(model)
  if (!is.null(data)) job <- with_rows_of(job, model, design, data)
  if (all(design$weight == 1)) design$weight <- NULL
  if (!is.null(design$weight) && is.null(job$options[["weight_type"]])) {
    refuse_option("the model has weights; set weight_type to frequency or sampling")
  }
  job <- with_outcome_of(job, model, design$y)
  for (role in c("weight", "strata", "cluster")) {
    if (!is.null(design[[role]])) job <- with_columns(job, role, design[[role]])
  }
  if (inherits(model, "coxph")) job <- with_options(job, ties = model$method)
  slopes <- utils::tail(coef(model), ncol(design$x))
  errors <- utils::tail(sqrt(diag(stats::vcov(model))), ncol(design$x))
  kept <- which(!is.na(slopes))
  names <- paste0("<", make.unique(colnames(design$x)[kept]), ">")
  job$columns[names] <- lapply(kept, function(j) as.double(design$x[, j]))
  job$columns[["<offset>"]] <- design$offset
  terms <- c(quoted(names), if (!is.null(design$offset)) "offset(`<offset>`)")
  job <- with_options(job, predictors = I(terms))
  check_same_fit(job, slopes[kept], errors[kept])
  if (length(model$na.action) > 0) {
    message("The model was fitted without the rows that have missing values, and so is validated.")
  }
  job
}
