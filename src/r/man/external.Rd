\name{external}
\alias{external}
\alias{monitor}
\title{Validate a Model as It Stands}
\description{
\code{external} measures calibration, discrimination and net benefit in new data, with no refit.
\code{monitor} does so in each window of the option \code{date}, and adds the calibration CUSUM.
}
\usage{
external(x = NULL, data = NULL, ..., merge = NULL, progress = interactive())
monitor(x = NULL, data = NULL, ..., progress = interactive())
}
\arguments{
\item{x}{A data frame; a formula such as \code{died ~ risk} or \code{Surv(time, status) ~ old + new};
  a fitted \code{lm}, \code{glm}, \code{coxph}, \code{lrm}, \code{ols} or \code{cph}; or a calibval model or its file.}
\item{data}{The data frame, unless that is \code{x}.}
\item{...}{The library's options; see \code{\link{list_options}}. An option that names a column also takes its values.}
\item{merge}{A list of the results of the same call with the options \code{part} and \code{parts}, to merge in place of resampling.}
\item{progress}{Whether to show a bar, or a function of \code{done} and \code{total}.}
}
\details{
A fitted model supplies the outcome and the predictions, by its own \code{predict} method. The weights
of its fit belong to the old data and are not used. A Cox model gives risks by \code{horizon}, or
without one only the measures of ranks.

Missing values are refused unless \code{missing = "drop"}. A \code{difftime} is read in days.
Errors have the class \code{calibval_error}.
}
\value{A \link{calibval_result}.}
\examples{
model <- glm(case ~ spontaneous + induced, binomial, infert[1:248 \%\% 2 == 0, ])
external(model, infert[1:248 \%\% 2 == 1, ], threads = 1)
}
