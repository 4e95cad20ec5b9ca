# Runs lintr, with the settings in .lintr, on the files named as arguments.
found <- Filter(length, lapply(commandArgs(trailingOnly = TRUE), lintr::lint))
for (lints in found) print(lints)
quit(status = length(found) > 0)
