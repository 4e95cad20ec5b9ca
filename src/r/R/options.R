# Arguments as the options of a validator. The list of options is the library's.

catalogues <- new.env()

catalogue <- function(command) {
  if (is.null(catalogues[[command]])) catalogues[[command]] <- .Call(C_option_list, command)
  catalogues[[command]]
}

applicable <- function(columns) {
  table <- as.data.frame(columns)[columns$applies, names(columns) != "applies"]
  rownames(table) <- NULL
  table
}

list_options <- function(command = NULL) {
  applicable(.Call(C_option_list, if (!is.null(command)) chartr("_", "-", command)))
}

list_measures <- function(type = NULL) applicable(.Call(C_measure_list, type))

# Whether the value is a column's values, where the option would take its name. Names never repeat.
is_column <- function(value, kind) {
  !is.character(value) || (length(value) > 1 && (kind == "text" || anyDuplicated(value) > 0))
}

# A job is a command with its columns and options. Values given in place of a column's name move
# to the columns.
new_job <- function(command, data, options) {
  options <- options[!vapply(options, is.null, NA)]
  if (length(options) > 0 && (is.null(names(options)) || !all(nzchar(names(options))))) {
    refuse_option("every option needs a name; list_options(\"", command, "\") has them")
  }
  if (anyDuplicated(names(options))) {
    refuse_option("option ", names(options)[anyDuplicated(names(options))], " is given twice")
  }
  job <- list(command = command, columns = as_columns(data), options = options)
  known <- catalogue(command)
  for (at in which(known$names_columns & known$option %in% names(options))) {
    name <- known$option[at]
    value <- options[[name]]
    if (is_column(value, known$kind[at])) {
      job$options[[name]] <- NULL
      job <- with_columns(job, name, value)
    }
  }
  job
}

# Sets options that follow from a formula or a model, which the user must not contradict.
with_options <- function(job, ...) {
  implied <- list(...)
  for (name in names(implied)) {
    given <- job$options[[name]]
    if (!is.null(given) && !identical(as.vector(given), as.vector(implied[[name]]))) {
      refuse_option("option ", name, " follows from the formula or the model; leave it out")
    }
    job$options[[name]] <- implied[[name]]
  }
  job
}

# Adds one column, or a named list or matrix of them, and makes `option` name them.
with_columns <- function(job, option, values) {
  several <- (is.list(values) && !inherits(values, "POSIXlt")) ||
    (is.matrix(values) && ncol(values) > 1 && !is.object(values))
  columns <- if (several) as_columns(values) else stats::setNames(list(values), option)
  labels <- if (several) names(columns) else paste0("<", option, ">")
  for (j in seq_along(columns)) {
    taken <- job$columns[[labels[j]]]
    if (!is.null(taken) && !identical(taken, columns[[j]])) {
      refuse_data("option ", option, " and the data have different columns called \"", labels[j],
                  "\"; rename one")
    }
    job$columns[[labels[j]]] <- columns[[j]]
  }
  do.call(with_options, stats::setNames(list(job, if (several) I(labels) else labels),
                                        c("job", option)))
}

# What the library's setters take: a dataset, doubles or text.
option_value <- function(name, value, kind) {
  if (kind == "dataset") return(make_dataset(as_columns(value)))
  if (anyNA(value)) refuse_option("option ", name, " has a missing value")
  if (kind == "texts" && name %in% c("reference", "fill", "versus") && !is.null(names(value))) {
    return(I(paste0(names(value), "=", vapply(value, as_label, ""))))
  }
  if (is.factor(value)) return(as.character(value))
  if (is.character(value)) value else plain_column(name, value)
}

make_validator <- function(job) {
  validator <- .Call(C_validator_new)
  .Call(C_validator_set, validator, "threads", as.double(getOption("calibval.threads", 0)))
  .Call(C_validator_set, validator, "progress_interval", 0.1)
  known <- catalogue(job$command)
  for (name in names(job$options)) {
    at <- match(name, known$option)
    # The library refuses an unknown name, with the nearest one.
    if (is.na(at)) .Call(C_validator_set, validator, name, "")
    if (!known$applies[at]) refuse_option("option ", name, " does not apply to ", job$command)
    .Call(C_validator_set, validator, name, option_value(name, job$options[[name]], known$kind[at]))
  }
  validator
}
