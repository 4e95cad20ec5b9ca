\name{internal}
\alias{internal}
\alias{splits}
\title{Validate a Way of Modelling by Resampling}
\description{
\code{internal} refits a model in each bootstrap resample or fold, and gives its corrected or held-out
performance. \code{splits} gives the folds alone.
}
\usage{
internal(x = NULL, data = NULL, ..., fit = NULL, predict = NULL, merge = NULL,
         progress = interactive())
splits(data, ...)
}
\arguments{
\item{x}{A formula as for \code{\link{fit}}; a data frame; or a fitted \code{lm}, \code{glm}, \code{coxph},
  \code{lrm}, \code{ols} or \code{cph}, the last three with \code{x = TRUE, y = TRUE}.}
\item{data}{The data frame, unless that is \code{x}. A fitted model needs it only for further columns, such as \code{cluster}.}
\item{...}{The library's options; see \code{\link{list_options}}. An option that names a column also takes its values.}
\item{fit}{For any other model, a function of a data frame that returns the model. It gets each row as often as
  the resample holds it or, if it has the argument \code{weights}, once. A formula then gives only the outcome.}
\item{predict}{A function of that model and a data frame, and of the horizon if there is one, that returns each row's risk or value.}
\item{merge}{A list of the results of the same call with the options \code{part} and \code{parts}, to merge in place of resampling.}
\item{progress}{Whether to show a bar, or a function of \code{done} and \code{total}.}
}
\details{
A fitted model is refitted on its own design matrix, with its offset, strata, clusters and rule for ties.
If it has weights, \code{weight_type} must say what they are. A model that the library cannot refit
exactly, such as a probit, a penalised or a stepwise one, is refused.
}
\value{A \link{calibval_result}; from \code{splits}, a data frame of \code{row}, \code{repeat} and \code{fold}.}
\examples{
internal(case ~ spontaneous + induced, infert, threads = 1)

internal(case ~ 1, infert, method = "kfold", threads = 1,
         fit = function(data) glm(case ~ spontaneous, binomial("probit"), data),
         predict = function(model, data) predict(model, data, type = "response"))
}
