# The package gives the numbers of the command line, wherever that is installed.
source("support/helpers.R")
program <- Sys.getenv("CALIBVAL_CLI", Sys.which("calibval"))
if (!nzchar(program)) quit()

data <- patients()
path <- tempfile(fileext = ".csv")
exact <- lapply(data, function(values) if (is.double(values)) sprintf("%.17g", values) else values)
write.csv(exact, path, quote = FALSE, row.names = FALSE)

command_line <- function(command, ...) {
  output <- tempfile()
  words <- c(command, path, paste0("--", names(c(...)), "=", c(...)), "--format=json")
  stopifnot(system2(program, shQuote(words), stdout = output) == 0)
  read_result(output)
}

expect_same(external(y ~ risk, data),
            command_line("external", type = "binary", outcome = "y", prediction = "risk"))
expect_same(external(Surv(time, status) ~ risk, data, horizon = 2),
            command_line("external", type = "survival", outcome = "status", time = "time",
                         prediction = "risk", horizon = 2))
expect_same(internal(y ~ rcs(age, 3) + arm, data),
            command_line("internal", type = "binary", outcome = "y", predictors = "rcs(age,3),arm",
                         reference = "arm=usual"))
