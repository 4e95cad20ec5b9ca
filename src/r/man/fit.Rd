\name{fit}
\alias{fit}
\alias{publish}
\alias{predict.calibval_model}
\alias{predict.calibval_result}
\alias{update.calibval_model}
\alias{update.calibval_result}
\title{Fit, Publish, Apply and Update Models}
\description{
\code{fit} fits a linear, logistic, Cox or competing-risks model. \code{publish} makes one from a paper's
coefficients. \code{update} recalibrates or refits one in new data.
}
\usage{
fit(x = NULL, data = NULL, ..., progress = interactive())
publish(coefficients, ...)
\method{predict}{calibval_model}(object, newdata, ..., table = FALSE)
\method{update}{calibval_model}(object, data, ..., progress = interactive())
}
\arguments{
\item{x}{A formula, or a data frame with the options \code{outcome} and \code{predictors}.}
\item{data, newdata}{A data frame.}
\item{...}{The library's options; see \code{\link{list_options}}. An option that names a column also takes its values.}
\item{progress}{Whether to show a bar, or a function of \code{done} and \code{total}.}
\item{coefficients}{A named vector, or a data frame with the columns \code{term} and \code{estimate}.}
\item{object}{A model, or the result of \code{fit} or \code{update}.}
\item{table}{Whether to return the library's table of predictions.}
}
\details{
A formula may hold columns, interactions, \code{rcs(x, k)}, \code{log(x)}, \code{I(x^2)}, \code{factor(x)},
\code{missing(x)}, \code{offset(x)}, \code{strata(x)} and \code{cluster(x)}. In a formula, a factor's first level is its
reference. \code{Surv(time, cause)} with a factor, whose first level is censoring, marks competing
risks; \code{event} names the cause.
}
\value{
\code{fit} and \code{update} return a \link{calibval_result} whose element \code{model} is the model, and \code{publish} a
model. \code{predict} returns a value per row, or a matrix with a column per horizon.
}
\examples{
made <- fit(case ~ spontaneous + education, infert, threads = 1)
coef(made)
head(predict(made, infert, threads = 1))
}
