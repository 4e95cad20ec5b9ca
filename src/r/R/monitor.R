# The streaming monitor of a deployed model.

new_monitor <- function(handle) structure(list(handle = handle), class = "calibval_monitor")

live_monitor <- function(...) {
  validator <- make_validator(new_job("monitor", NULL, list(...)))
  on.exit(.Call(C_free_handle, validator))
  new_monitor(.Call(C_monitor_new, validator))
}

read_monitor <- function(file) new_monitor(.Call(C_monitor_load, file))

feed <- function(monitor, action, id, values = numeric(length(id))) {
  if (anyNA(id) || length(values) != length(id) || !(is.numeric(values) || is.logical(values))) {
    refuse_data("give one number for each id, and no missing id")
  }
  .Call(C_monitor_feed, monitor$handle, action, as_label(id), as.double(values))
}

add_prediction <- function(monitor, id, prediction) {
  feed(monitor, "prediction", id, prediction)
  invisible(monitor)
}

add_outcome <- function(monitor, id, observed) feed(monitor, "outcome", id, observed)

discard_prediction <- function(monitor, id) {
  feed(monitor, "discard", id)
  invisible(monitor)
}

summary.calibval_monitor <- function(object, ...) {
  new_result(.Call(C_monitor_summarise, object$handle))
}

print.calibval_monitor <- function(x, ...) {
  print(summary(x))
  invisible(x)
}
