\name{list_options}
\alias{list_options}
\alias{list_measures}
\title{The Library's Options and Measures}
\description{
The options that the jobs take as arguments, and the measures that they can give. Jobs use every core
unless the argument \code{threads} or \code{options(calibval.threads = )} says otherwise; results do not depend on it.
}
\usage{
list_options(command = NULL)
list_measures(type = NULL)
}
\arguments{
\item{command}{A command, such as \code{"external"}, or \code{NULL} for all.}
\item{type}{\code{"binary"}, \code{"continuous"}, \code{"survival"}, \code{"competing"}, or \code{NULL} for all.}
}
\value{A data frame with a row and a line of help for each.}
\examples{
list_options("internal")[c("option", "default")]
}
