# Results as data frames, text and files.

new_result <- function(document, model = NULL) {
  contents <- .Call(C_result_contents, document)
  contents$model <- model
  structure(contents, document = document, class = "calibval_result")
}

result_document <- function(x) {
  if (!inherits(x, "calibval_result")) refuse_option("a result is needed, not ", class(x)[1])
  attr(x, "document")
}

read_result <- function(file) {
  text <- rawToChar(readBin(file, "raw", file.size(file)))
  new_result(`Encoding<-`(text, "UTF-8"))
}

write_json <- function(x, file) {
  if (inherits(x, "calibval_monitor")) {
    .Call(C_monitor_save, x$handle, file)
  } else if (inherits(x, c("calibval_model", "calibval_result"))) {
    .Call(C_text_save, attr(x, "document"), file)
  } else {
    refuse_option("write_json takes a model, a result or a live monitor, not ", class(x)[1])
  }
  invisible(x)
}

format.calibval_result <- function(x, format = "text", table = NULL, ...) {
  .Call(C_result_format, result_document(x), format, table)
}

print.calibval_result <- function(x, table = NULL, ...) {
  cat(format(x, table = table))
  invisible(x)
}

# The generic fixes the name row.names.
as.data.frame.calibval_result <- function(x, row.names = NULL, optional = FALSE, ..., # nolint
                                          table = NULL) {
  tables <- names(x)[vapply(x, is.data.frame, NA)]
  if (is.null(table)) {
    main <- c("measures", "pooled", "windows", "sample_size", setdiff(tables, c("rows", "missing")))
    table <- intersect(main, tables)[1]
  }
  if (!table %in% tables) {
    raise(paste0("the result has no table \"", table, "\"; it has ", toString(tables)), "not_found")
  }
  as.data.frame(x[[table]], row.names = row.names)
}

summary.calibval_result <- function(object, ...) {
  table <- as.data.frame(object, ...)
  table[!vapply(table, function(column) all(is.na(column)), NA)]
}

coef.calibval_result <- function(object, ...) {
  table <- as.data.frame(object, table = "coefficients")
  cause <- table[["cause"]]
  stats::setNames(table$estimate, paste0(cause, if (!is.null(cause)) ":", table$term))
}
