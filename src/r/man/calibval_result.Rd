\name{calibval_result}
\alias{calibval_result}
\alias{print.calibval_result}
\alias{format.calibval_result}
\alias{summary.calibval_result}
\alias{as.data.frame.calibval_result}
\alias{coef.calibval_result}
\alias{plot.calibval_result}
\alias{report}
\alias{write_json}
\alias{read_result}
\alias{read_model}
\title{Results, Plots, Reports and Files}
\description{
A result is a list of data frames, such as \code{measures} and \code{decision_curve}, followed by \code{notes},
\code{options} and the names of its \code{plots}. A value that is withheld is \code{NA}, and its \code{status} says why.
Results and models survive \code{saveRDS} and \code{mclapply}.
}
\usage{
\method{print}{calibval_result}(x, table = NULL, ...)
\method{format}{calibval_result}(x, format = "text", table = NULL, ...)
\method{summary}{calibval_result}(object, ...)
\method{as.data.frame}{calibval_result}(x, row.names = NULL, optional = FALSE, ..., table = NULL)
\method{plot}{calibval_result}(x, y = x$plots[1], file = NULL, ...)
report(x, file = NULL, ...)
write_json(x, file)
read_result(file)
read_model(file)
}
\arguments{
\item{x, object}{A result. \code{report} also takes a list of them, and \code{write_json} a model or a live monitor.}
\item{table}{The name of one table; by default the main one.}
\item{format}{\code{"text"}, \code{"json"} or \code{"csv"}.}
\item{row.names, optional}{As for \code{\link{as.data.frame}}.}
\item{y}{The name of a plot.}
\item{file}{A path. A file is replaced only once the new one is complete.}
\item{...}{For \code{report}, its options, such as \code{title}.}
}
\value{
\code{summary} gives the main table without its empty columns. \code{plot} draws on the current device or, given \code{file},
saves SVG; it returns the SVG invisibly. \code{report} gives one page of HTML.
}
\examples{
result <- external(case ~ plogis(spontaneous - 1.3), infert, threads = 1)
summary(result)
plot(result, "decision_curve")
}
