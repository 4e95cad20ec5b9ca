# What the outcome and the predictions of a fitted lm, glm, coxph, lrm, ols or cph are in new data.
# The predictions come from the model's own methods, so every term means what it meant in the fit.

is_binary <- function(model) {
  inherits(model, "lrm") ||
    (inherits(model, "glm") && model$family$family %in% c("binomial", "quasibinomial"))
}

check_supported <- function(model) {
  if (inherits(model, "rms")) loadNamespace("rms")
  if (inherits(model, "coxph")) loadNamespace("survival")
  if (inherits(model, c("mlm", "coxphms")) || (inherits(model, "lrm") && length(model$freq) != 2)) {
    refuse_data("the model has several outcomes, states or ordered levels; give its predictions ",
                "for one of them as the option prediction")
  }
  if (!is.null(attr(model$terms, "specials")$tt)) {
    refuse_data("a model with tt() terms has no fixed predictions")
  }
}

# A binary outcome's two labels, the event last, as the model learned them.
learned_labels <- function(model) {
  if (inherits(model, "lrm")) return(names(model$freq))
  response <- stats::model.frame(model)[[1]]
  if (is.factor(response)) levels(response) else c("0", "1")
}

# New data may order their levels in another way, so the event is found by its label.
as_event <- function(model, response) {
  labels <- sub("^TRUE$", "1", sub("^FALSE$", "0", learned_labels(model)))
  if (identical(labels, c("0", "1")) && (is.numeric(response) || is.logical(response))) {
    return(response)
  }
  text <- sub("^TRUE$", "1", sub("^FALSE$", "0", as_label(response)))
  strange <- setdiff(text, c(labels, NA))
  if (length(strange) > 0) {
    refuse_data("the outcome has the value \"", strange[1], "\", but the model was fitted to ",
                toString(labels), "; recode it")
  }
  as.double(text != labels[1])
}

with_outcome_of <- function(job, model, response) {
  if (inherits(response, "Surv")) return(with_follow_up(job, response))
  if (NCOL(response) != 1) {
    refuse_data("the model was fitted to counts; give a row per patient, or per outcome with a ",
                "weight")
  }
  if (!is.null(job$options[["event"]])) {
    refuse_option("option event follows from the model; leave it out")
  }
  job <- with_options(job, type = if (is_binary(model)) "binary" else "continuous")
  with_columns(job, "outcome", response)
}

# A variable that the data lack would be found elsewhere, and belong to other patients.
check_variables <- function(expression, model, data) {
  for (name in setdiff(all.vars(expression), names(data))) {
    value <- get0(name, environment(model$terms))
    rows <- length(model$linear.predictors %or% model$residuals) + length(model$na.action)
    if (is.null(value) || is.function(value) || NROW(value) >= min(rows, 50)) {
      refuse_data("the model reads \"", name, "\", which is no column of the data")
    }
  }
}

`%or%` <- function(first, second) if (is.null(first)) second else first

response_in <- function(model, data) {
  formula <- stats::formula(model)
  check_variables(formula[[2]], model, data)
  # This form keeps what a call such as scale() learned from the old data.
  learned <- if (!inherits(model, "rms")) attr(model$terms, "predvars")[[2]]
  response <- evaluate(learned %or% formula[[2]], data, formula)
  if (is_binary(model) && NCOL(response) == 1) as_event(model, response) else response
}

# One patient's survival by each horizon, and NA past the model's follow-up.
survival_of <- function(model, patient, horizons) {
  if (inherits(model, "cph")) {
    # With surv = "summary", survest gives the curve only at a few round times.
    coarse <- !is.null(model[["surv.summary"]]) || is.null(model[["x"]]) || is.null(model[["y"]])
    if (coarse && is.null(model[["surv"]])) {
      refuse_data("fit the model with surv = TRUE")
    }
    curve <- rms::survest(model, patient, se.fit = FALSE, conf.int = FALSE)
  } else {
    curve <- survival::survfit(model, patient, se.fit = FALSE)
  }
  ifelse(horizons > max(curve$time), NA, c(1, curve$surv)[findInterval(horizons, curve$time) + 1])
}

strata_in <- function(model, data) {
  terms <- model$terms
  parts <- as.list(attr(terms, "variables"))[-1]
  parts <- parts[vapply(parts, called, "") %in% c("strata", "strat")]
  if (length(parts) == 0) return(NULL)
  values <- lapply(parts, function(part) {
    part[[1]] <- quote(survival::strata)
    evaluate(part, data, terms)
  })
  interaction(values, drop = TRUE)
}

# coxph keeps no predictors, and reads its data again for the baseline.
check_unchanged <- function(model) {
  if (class(model)[1] != "coxph" || is.null(coef(model))) return()
  again <- stats::model.matrix(model) %*% replace(coef(model), is.na(coef(model)), 0) +
    (stats::model.offset(stats::model.frame(model)) %or% 0)
  if (length(again) != length(model$linear.predictors) ||
        diff(range(again - model$linear.predictors)) > 1e-6) {
    refuse_data("the data to which the model was fitted have changed; fit it with model = TRUE")
  }
}

# Hazards are proportional within a stratum, so one patient's curve gives every other's risk.
cox_predictions <- function(model, data, horizons) {
  linear <- as.double(predict(model, data, type = "lp", na.action = stats::na.pass))
  strata <- strata_in(model, data)
  if (is.null(horizons)) {
    if (!is.null(strata)) refuse_option("a model with strata needs a horizon")
    return(linear)
  }
  check_unchanged(model)
  horizons <- option_value("horizon", horizons, "numbers")
  if (is.character(horizons)) horizons <- as.double(unlist(strsplit(horizons, ",")))
  risks <- matrix(NA_real_, length(linear), length(horizons),
                  dimnames = list(NULL, paste("risk by", horizons)))
  known <- which(!is.na(linear))
  for (rows in split(known, if (is.null(strata)) 1 else strata[known], drop = TRUE)) {
    middle <- rows[order(linear[rows])[ceiling(length(rows) / 2)]]
    survival <- survival_of(model, data[middle, , drop = FALSE], horizons)
    if (anyNA(survival)) {
      refuse_option("the horizon ", horizons[is.na(survival)][1], " is past the follow-up on ",
                    "which the model was fitted")
    }
    risks[rows, ] <- -expm1(outer(exp(linear[rows] - linear[middle]), log(survival)))
  }
  risks
}

check_rms_offset <- function(model) {
  if (inherits(model, "rms") && "offset" %in% all.names(stats::formula(model))) {
    refuse_data("an offset is not supported in a model from rms; fit it with lm, glm or coxph")
  }
}

with_fitted_predictions <- function(job, model, data) {
  if (!is.data.frame(data)) refuse_data("give the data frame on which to validate the model")
  data <- as.data.frame(data) # rms cannot read a tibble
  check_supported(model)
  check_rms_offset(model)
  check_variables(stats::formula(model)[[3]], model, data)
  check_variables(model$call[["offset"]], model, data)
  job <- with_outcome_of(with_options(job, prediction_scale = "risk"), model,
                         response_in(model, data))
  predictions <- if (inherits(model, "coxph")) {
    cox_predictions(model, data, job$options[["horizon"]])
  } else if (inherits(model, "rms")) {
    type <- if (inherits(model, "lrm")) "fitted" else "lp"
    if (inherits(model, "Glm")) refuse_data("fit the model with glm, lrm or ols, not Glm")
    as.double(predict(model, data, type = type))
  } else {
    as.double(predict(model, data, type = "response", na.action = stats::na.pass))
  }
  with_columns(job, "prediction", predictions)
}
