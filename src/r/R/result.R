# Results as data frames, text and plots.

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

plot.calibval_result <- function(x, y = x$plots[1], file = NULL, ...) {
  if (anyNA(y)) raise("this result has no plot; for a bootstrap, set curves = TRUE", "not_found")
  svg <- .Call(C_result_plot, result_document(x), y)
  figure <- structure(svg, class = "calibval_figure")
  if (is.null(file)) return(figure)
  .Call(C_text_save, svg, file)
  invisible(figure)
}

print.calibval_figure <- function(x, ...) {
  if (interactive()) {
    file <- tempfile(fileext = ".svg")
    .Call(C_text_save, unclass(x), file)
    getOption("viewer", utils::browseURL)(file)
  } else {
    cat(figure_as_text(x), "\n", sep = "")
  }
  invisible(x)
}

figure_as_text <- function(obj, ...) "A plot in SVG; plot(result, file = \"plot.svg\") saves it."

figure_for_jupyter <- function(obj, ...) unclass(obj)

# A raw block keeps Markdown from reading the labels.
figure_for_knitr <- function(x, ...) {
  fence <- strrep("`", max(3, attr(gregexpr("`+", x)[[1]], "match.length") + 1))
  structure(paste0("\n", fence, "{=html}\n", x, "\n", fence, "\n"), class = "knit_asis")
}
