\name{pool}
\alias{pool}
\alias{sample_size}
\title{Pool Studies, and Plan One}
\description{
\code{pool} is a random-effects meta-analysis of validations. \code{sample_size} gives the patients that a
validation or development study needs, by each criterion.
}
\usage{
pool(x, ...)
sample_size(...)
}
\arguments{
\item{x}{A data frame with a row per study, or a list of results, whose names label them.}
\item{...}{The library's options; see \code{\link{list_options}}.}
}
\value{A \link{calibval_result}.}
\examples{
sample_size(type = "binary", prevalence = 0.2, c_statistic = 0.75)
}
