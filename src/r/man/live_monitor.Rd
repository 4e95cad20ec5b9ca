\name{live_monitor}
\alias{live_monitor}
\alias{read_monitor}
\alias{add_prediction}
\alias{add_outcome}
\alias{discard_prediction}
\title{Watch a Deployed Model}
\description{
A live monitor takes predictions now and their outcomes later, and raises an alarm when calibration drifts.
It changes in place. \code{summary} gives its state and \code{\link{write_json}} saves it; \code{saveRDS} does not.
}
\usage{
live_monitor(...)
read_monitor(file)
add_prediction(monitor, id, prediction)
add_outcome(monitor, id, observed)
discard_prediction(monitor, id)
}
\arguments{
\item{...}{The options of \code{\link{monitor}}.}
\item{file}{A path.}
\item{monitor}{A live monitor.}
\item{id}{The patients' identifiers. If one is refused, those before it have been taken.}
\item{prediction, observed}{A number for each \code{id}.}
}
\value{\code{add_outcome} returns whether each outcome raised an alarm, and the others the monitor.}
\examples{
watcher <- live_monitor(type = "binary")
add_prediction(watcher, c("a", "b"), c(0.1, 0.7))
add_outcome(watcher, "b", 1)
}
