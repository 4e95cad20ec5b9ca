# From R's columns to the library's datasets.

# The library calls this too. `status` is its word for the kind of failure, such as bad_data.
raise <- function(message, status) {
  stop(errorCondition(message, class = c(paste0("calibval_", status), "calibval_error")))
}

refuse_data <- function(...) raise(paste0(...), "bad_data")

refuse_option <- function(...) raise(paste0(...), "bad_option")

# The columns of a data frame, a matrix or a named list, as a plain list.
as_columns <- function(data) {
  if (is.null(data)) return(list())
  if (is.matrix(data)) data <- as.data.frame(data)
  if (!is.list(data) || (length(data) > 0 && is.null(names(data)))) {
    refuse_data("the data must be a data frame, a matrix or a named list, not ", class(data)[1])
  }
  attributes(data) <- list(names = names(data))
  data
}

# Doubles would run longer identifiers together, so those become text.
from_integer64 <- function(name, values) {
  if (!isNamespaceLoaded("bit64")) {
    refuse_data("column \"", name, "\" has the class integer64; load the package bit64")
  }
  text <- as.character(values)
  numbers <- as.double(text)
  if (any(abs(numbers) >= 2^53, na.rm = TRUE)) text else numbers
}

# Doubles, dates as doubles, text or a factor.
plain_column <- function(name, values) {
  if (inherits(values, "POSIXt")) {
    # A zone's own clock says which day it is.
    clock <- as.POSIXlt(values)
    seconds <- 3600 * clock$hour + 60 * clock$min + clock$sec
    return(.Date(as.double(as.Date(clock)) + seconds / 86400))
  }
  if (!typeof(values) %in% c("double", "integer", "logical", "character") ||
        length(values) != NROW(values) || NCOL(values) != 1) {
    refuse_data("column \"", name, "\" has the class ", class(values)[1],
                "; give one number, date or text per row")
  }
  if (is.factor(values)) return(if (anyNA(levels(values))) as.character(values) else values)
  if (is.character(values)) return(values)
  if (inherits(values, "Date")) return(.Date(as.double(values)))
  if (inherits(values, "difftime")) return(as.double(values, units = "days"))
  if (inherits(values, "integer64")) return(from_integer64(name, values))
  # A class may have its own missing values, as SPSS's labelled columns do.
  if (is.object(values)) return(replace(as.double(unclass(values)), is.na(values), NA))
  if (is.double(values)) values else as.double(values)
}

# Converts the columns that are `used`, and borrows those that are doubles already.
make_dataset <- function(columns, used = rep(TRUE, length(columns))) {
  dataset <- .Call(C_dataset_new)
  for (j in seq_along(columns)) {
    name <- names(columns)[j]
    values <- if (used[j]) plain_column(name, columns[[j]])
    if (is.factor(values)) {
      .Call(C_dataset_add, dataset, name, as.integer(values) - 1L, levels(values))
    } else {
      .Call(C_dataset_add, dataset, name, values, NULL)
    }
  }
  dataset
}

# Identifiers and levels as text. as.character would write 100000 as 1e+05.
as_label <- function(values) {
  if (is.logical(values)) values <- as.integer(values)
  text <- as.character(values)
  if (is.double(values) && !is.object(values)) {
    whole <- which(values == round(values))
    text[whole] <- sprintf("%.0f", values[whole])
  }
  text
}
