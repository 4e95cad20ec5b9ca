# Formulas as the options outcome, time, prediction and predictors.

# Surv need not be attached.
evaluate <- function(expression, columns, formula) {
  scope <- new.env(parent = if (is.null(environment(formula))) baseenv() else environment(formula))
  if (called(expression) != "Surv") return(eval(expression, columns, scope))
  if (!exists("Surv", scope)) scope$Surv <- survival::Surv
  # Given the codes 0, 1 and 2, Surv only warns, and makes the censored patients missing.
  withCallingHandlers(eval(expression, columns, scope), warning = function(warning) {
    refuse_data(deparse1(expression), ": ", conditionMessage(warning),
                "; for competing risks, make the status a factor whose first level is censoring")
  })
}

with_follow_up <- function(job, response) {
  if (!attr(response, "type") %in% c("right", "mright")) {
    refuse_data("follow-up must be right-censored, as in Surv(time, status), not of the type ",
                attr(response, "type"))
  }
  states <- attr(response, "states")
  status <- unclass(response)[, 2]
  event <- job$options[["event"]]
  if (length(states) > 1 || !is.null(event)) {
    cause <- match(as_label(event), if (is.null(states)) "1" else states)
    if (length(cause) != 1 || is.na(cause)) {
      if (is.null(states)) refuse_option("Surv marks the event, as in Surv(time, status == 2)")
      refuse_option("set event to the cause of interest: one of ", toString(states))
    }
    status <- ifelse(status == cause, 1, 2 * (status > 0))
    job$options$event <- 1
  }
  job <- with_options(job, type = if (length(states) > 1) "competing" else "survival")
  with_columns(with_columns(job, "time", unclass(response)[, 1]), "outcome", status)
}

# Numbers with more than two values are continuous unless the option type says otherwise.
type_of <- function(response) {
  seen <- function(values) length(unique(values[!is.na(values)]))
  many <- is.numeric(response) && (seen(utils::head(response, 100)) > 2 || seen(response) > 2)
  if (many) "continuous" else "binary"
}

with_response <- function(job, formula) {
  if (length(formula) != 3) refuse_option("the formula needs an outcome to the left of ~")
  response <- evaluate(formula[[2]], job$columns, formula)
  if (inherits(response, "Surv")) return(with_follow_up(job, response))
  if (NCOL(response) != 1) refuse_data("the outcome must have one value per patient")
  if (is.null(job$options[["type"]])) {
    if (!is.null(job$options[["time"]])) refuse_option("write the outcome as Surv(time, status)")
    job$options$type <- if (is.null(job$options[["event"]])) type_of(response) else "binary"
  }
  name <- deparse1(formula[[2]])
  if (is.name(formula[[2]]) && name %in% names(job$columns)) {
    return(with_options(job, outcome = name))
  }
  with_columns(job, "outcome", response)
}

# A dot stands for the data's columns, less the outcome and those that have another role.
terms_of <- function(job, formula) {
  if (!"." %in% all.vars(formula)) return(stats::terms(formula))
  roles <- unlist(job$options[c("weight", "cluster", "date", "fold", "strata", "site", "by")])
  free <- setdiff(grep("^<.*>$", names(job$columns), value = TRUE, invert = TRUE), roles)
  empty <- list2DF(stats::setNames(rep(list(numeric()), length(free)), free))
  stats::terms(formula, data = empty)
}

# Each term is one model's predictions.
with_predictions <- function(job, formula) {
  terms <- terms_of(job, formula)
  if (length(labels(terms)) == 0 || any(attr(terms, "order") > 1) ||
        !is.null(attr(terms, "offset"))) {
    refuse_option("the right of ~ lists columns of predictions, as in died ~ old + new")
  }
  expressions <- lapply(labels(terms), str2lang)
  values <- lapply(expressions, evaluate, job$columns, formula)
  with_columns(job, "prediction", stats::setNames(values, vapply(expressions, deparse1, "")))
}

# The function that an expression calls, without its package, or "".
called <- function(expression) {
  if (is.call(expression)) sub(".*::", "", deparse1(expression[[1]])) else ""
}

quoted <- function(name) paste0("`", gsub("`", "``", as.character(name), fixed = TRUE), "`")

# One variable of a formula in the library's notation, or NULL if it has none.
part_text <- function(part, formula) {
  if (is.name(part)) return(quoted(part))
  if (!is.call(part) || length(part) < 2) return(NULL)
  name <- called(part)
  inner <- part[[2]]
  numbers <- function(expression) {
    paste(sprintf("%.17g", evaluate(expression, list(), formula)), collapse = ",")
  }
  text <- switch(
    paste(name, length(part) - 1),
    "offset 1" = part_text(inner, formula),
    "log 1" = , "factor 1" = , "missing 1" = , "rcs 1" = if (is.name(inner)) quoted(inner),
    "rcs 2" = if (is.name(inner)) paste0(quoted(inner), ",", numbers(part[[3]])),
    "I 1" = if (called(inner) == "^" && is.name(inner[[2]])) {
      paste0(quoted(inner[[2]]), "^", numbers(inner[[3]]))
    }
  )
  if (is.null(text) || name == "I") text else paste0(name, "(", text, ")")
}

# The column that a variable reads.
column_of <- function(part) if (is.call(part)) column_of(part[[2]]) else as.character(part)

# The reference of a factor is its first level, as everywhere in R.
with_references <- function(job, names) {
  given <- job$options[["reference"]]
  if (!is.null(given)) given <- as.character(option_value("reference", given, "texts"))
  named <- function(name) any(grepl(paste0(",", name, "="), paste0(",", given), fixed = TRUE))
  factors <- Filter(function(name) is.factor(job$columns[[name]]) && !named(name), names)
  first <- vapply(job$columns[factors], function(values) {
    levels(values)[tabulate(values, nlevels(values)) > 0][1]
  }, "")
  first <- first[!is.na(first)]
  if (length(first) > 0) job$options$reference <- I(c(given, paste0(names(first), "=", first)))
  job
}

# R gives a factor a column for every level where a main effect is absent; the library never does.
check_margins <- function(job, parts, factors) {
  for (i in which(rowSums(factors == 2) > 0)) {
    values <- job$columns[[column_of(parts[[i]])]]
    if (called(parts[[i]]) %in% c("factor", "missing") || !is.numeric(values)) {
      refuse_option("the interaction ", colnames(factors)[factors[i, ] == 2][1],
                    " lacks a main effect; write it with *, or validate the fitted model")
    }
  }
}

# Moves strata() and cluster() to the options of those names.
with_specials <- function(job, parts, special, factors) {
  for (i in which(special)) {
    part <- parts[[i]]
    if (length(part) != 2 || !is.name(part[[2]]) || any(colSums(factors)[factors[i, ] > 0] > 1)) {
      refuse_option(deparse1(part), " must name one column and stand alone")
    }
    job <- if (called(part) == "cluster") {
      with_options(job, cluster = column_of(part))
    } else {
      with_options(job, strata = column_of(part))
    }
  }
  job
}

with_terms <- function(job, formula) {
  terms <- terms_of(job, formula)
  if (attr(terms, "intercept") == 0) refuse_option("a model always has an intercept; remove the -1")
  parts <- as.list(attr(terms, "variables"))[-1]
  factors <- matrix(attr(terms, "factors"), length(parts), dimnames = list(NULL, labels(terms)))
  offset <- seq_along(parts) %in% attr(terms, "offset")
  used <- rowSums(factors) > 0 | offset
  special <- used & vapply(parts, called, "") %in% c("strata", "strat", "cluster")
  texts <- character(length(parts))
  for (i in which(used & !special)) {
    text <- part_text(parts[[i]], formula)
    if (is.null(text)) {
      refuse_option("the term ", deparse1(parts[[i]]), " is none of a column, rcs(x, k), log(x), ",
                    "I(x^2), factor(x), missing(x) and offset(x); make it a column, or validate ",
                    "the fitted model")
    }
    texts[i] <- text
  }
  names <- unique(vapply(parts[used & !special], column_of, ""))
  for (name in setdiff(names, names(job$columns))) {
    values <- get0(name, environment(formula))
    if (is.atomic(values)) job$columns[[name]] <- values
  }
  job <- with_specials(job, parts, special, factors)
  check_margins(job, parts, factors)
  ordinary <- which(colSums(factors[special, , drop = FALSE]) == 0)
  products <- vapply(ordinary, function(j) paste(texts[factors[, j] > 0], collapse = ":"), "")
  with_references(with_options(job, predictors = I(c(unname(products), texts[offset]))), names)
}
